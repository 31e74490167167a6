#include "commands/calc.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"

namespace gpuc {
namespace {

Command declare_calc(Options& add) {
  const auto options = std::make_shared<CalcOptions>();
  const auto option = [&](const std::string& names, const std::string& placeholder, const std::string& help) {
    add.value(names, placeholder, help, [options, key = names.substr(names.find("--") + 2)](const std::string& text) {
      options->request.set(key, text);
    });
  };
  add.positionals("WORD", "The expression, and then its inputs", options->words);
  add.allow_leading_minus();
  option("-o,--output", "FILE", "An array, a TIFF raster or a picture; by default CSV on stdout");
  option("--format", "F", "npy, csv, tif, cog, png..., if the extension does not say");
  std::vector<std::string> formats = data_format_names();
  formats.emplace_back("cog");
  add.offer(formats);
  option("--compress", "HOW", "For a TIFF: deflate, zstd, lzw or none");
  add.offer(names_in(gdal::tiff_compressions));
  option("--dtype", "T", "The result's type, such as f32, f64 or u8");
  add.offer(stored_dtype_names());
  option("--nodata", "V", "Cells of this value have no data, in the inputs and the result");
  option("--result-nodata", "V", "A different no-data value for the result");
  declare_input_options(add, options->request.reading);
  declare_alignment(add, options->request.reading);
  declare_force(add, options->request.force);
  option("--window", "WxH+X+Y", "Compute only this rectangle");
  option("--size", "WxH", "Resample the window to this size, from overviews if there are any");
  option("--top", "K", "Give the K largest along the last axis, as row,rank,index,value");
  add.flag("--stats", "Report count, min, max, sum, mean and std", options->request.stats);
  option("--zones", "FILE", "Report statistics for each zone of this raster");
  option("--percentiles", "P,...", "Report these percentiles, such as 2,50,98");
  option("--histogram", "N", "Count the values into N bins");
  option("--colormap", "NAME", "Render a picture: viridis, magma, inferno, plasma, rdylgn, rdbu or gray");
  add.offer(names_in(colour_maps));
  option("--range", "A:B", "The range of the colour map or the bins, such as 0:1 or 2%:98%; by default all");
  add.value("--request", "FILE", "Take the job from JSON; - answers a stream of them", options->request_file);
  add.flag("--bench", "Report the kernels' time and bandwidth", options->request.bench);
  return {[options](Job& job) { run_calc(*options, job); }};
}

}  // namespace

Subcommand calc_subcommand() {
  return {"calc", "Evaluate an expression over arrays and rasters",
          "  gpuc calc EXPRESSION [NAME=FILE[:PART] | NAME=NUMBER]... [OPTIONS]\n"
          "  gpuc calc --request FILE",
          "  gpuc calc '(nir - red) / (nir + red)' nir=b8.tif red=b4.tif -o ndvi.tif\n"
          "  gpuc calc 'where(a > 0, log(a), nan)' a=a.npy --stats --json\n"
          "  gpuc calc 'nanmedian(d, axis=0)' 'd=dates/*.tif' --format cog -o median.tif\n"
          "  gpuc calc 'q @ e.T' q=queries.npy e=model.npz:embeddings --top 10\n"
          "  gpuc calc 'g - r' r=samples/lake.png:1 g=samples/lake.png:2 --colormap rdbu -o out.png",
          declare_calc};
}

}  // namespace gpuc
