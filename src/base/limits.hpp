#pragma once

#include "base/checked.hpp"

// How large and how deeply nested input may be. docs/limits.md states each.

namespace gpuc {

constexpr std::size_t default_max_pixels = 1'000'000'000;
constexpr std::size_t max_picture_side = std::size_t{1} << 30;
constexpr std::size_t max_tiff_block_bytes = 2 * gibibyte;
/// How much more than its file a TIFF's directories may hold. They can hold more only by sharing their values.
constexpr std::size_t max_tiff_repeated_bytes = gibibyte;
constexpr std::size_t max_expanded_metadata_bytes = 64 * mebibyte;  ///< In one PNG, or one box of JPEG XL.
constexpr std::size_t max_overlay_pixels = 50'000'000;
constexpr std::size_t max_xmp_depth = 64;
constexpr std::size_t max_xmp_attributes = 1024;     ///< Of one element.
constexpr std::size_t max_gdal_metadata_depth = 64;  ///< Of the XML in a TIFF's tag. GDAL writes two levels.
constexpr std::size_t max_curve_points = 65536;
constexpr std::size_t max_curve_knots = 64;  ///< Of --curve.
constexpr std::size_t max_y4m_line_bytes = 4096;
constexpr std::size_t max_lattice_side = 256;

constexpr std::size_t max_archive_member_bytes = 4 * gibibyte;  ///< Of one that is read, once expanded.
constexpr std::size_t max_variants = 256;                       ///< The outputs of one picture.

constexpr std::size_t max_npy_header_bytes = mebibyte;
constexpr std::size_t max_axes = 64;
constexpr std::size_t max_container_arrays = 100'000;  ///< In one .npz or .safetensors.
constexpr std::size_t max_safetensors_header_bytes = 16 * mebibyte;
constexpr std::size_t max_npz_array_bytes = 64 * gibibyte;  ///< Once expanded.

constexpr std::size_t max_vrt_depth = 100;            ///< Of VRTs that name each other.
constexpr std::size_t max_vrt_sources = 100'000'000;  ///< Of one band, counting a nested VRT's each time it is named.

constexpr std::size_t max_expression_length = 16384;  ///< Of each text, in bytes.
constexpr std::size_t max_expression_depth = 100;
constexpr std::size_t max_expression_nodes = 1000;
constexpr std::size_t max_expression_cells = std::size_t{1} << 56;  ///< Of any array on the way to the result.
constexpr std::size_t max_focal_radius = 1000;
constexpr std::size_t max_top_count = 1'000'000;
constexpr std::size_t max_zones = 1'000'000;
constexpr std::size_t max_percentiles = 1000;
constexpr std::size_t max_bins = 65536;
constexpr std::size_t max_request_bytes = mebibyte;
constexpr std::size_t max_request_depth = 8;

constexpr std::size_t max_preset_dots = 10000;  ///< Each may be a level of a dotted key, which toml++ does not limit.
constexpr std::size_t max_include_depth = 64;
constexpr std::size_t max_spirv_bytes = 16 * mebibyte;
constexpr std::size_t max_type_depth = 255;              ///< Of arrays and structures within each other, in SPIR-V.
constexpr std::size_t max_local_bytes = 512 * kibibyte;  ///< Of one variable in a kernel. NVIDIA allows no more.
constexpr std::size_t max_local_bytes_in_software = 64 * kibibyte;  ///< Lavapipe takes half a minute to compile that.
constexpr std::size_t max_shadertoy_export_bytes = 32 * mebibyte;
constexpr std::size_t max_shadertoy_export_depth = 32;
constexpr std::size_t max_sweep_combinations = 256;
constexpr std::size_t max_message_bytes = 8 * mebibyte;

}  // namespace gpuc
