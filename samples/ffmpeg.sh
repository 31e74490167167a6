#!/usr/bin/env bash
# Runs every frame of a standard-range (not HDR) video through imgproc, into H.264 with the sound copied.
#
#   samples/ffmpeg.sh in.mp4 out.mp4 --lut film.cube
#
# Left to itself, ffmpeg turns RGB into YUV by the BT.601 matrix and tags nothing, while players take HD video for
# BT.709, so colours shift. Here both conversions name their matrix and range, and the result is tagged.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 IN OUT [IMGPROC-OPTIONS...]" >&2
  exit 2
fi
input=$1
output=$2
shift 2
if [[ -e $output ]]; then
  echo "$0: $output exists" >&2
  exit 1
fi

probe() { ffprobe -v error -select_streams v:0 -show_entries "stream=$1" -of default=nw=1:nk=1 "$input" | sed -n 1p; }
rate=$(probe r_frame_rate)
aspect=$(probe sample_aspect_ratio)
[[ $aspect =~ ^[1-9][0-9]*:[1-9] ]] || aspect=1:1

# Where the input has no tag, guess as players do.
matrix=auto
if [[ $(probe color_space) == unknown ]] && (($(probe width) >= 1280 || $(probe height) > 576)); then matrix=bt709; fi

# PPM frames carry their size, so a turned phone video, --crop and --resize need no more care. With a size that is
# known, "-f rawvideo" and "--raw WxH:rgb24" do the same.
exact=flags=accurate_rnd+full_chroma_int
ffmpeg -v error -nostdin -i "$input" -map 0:v:0 -r "$rate" -vf "scale=in_color_matrix=$matrix:$exact,format=rgb24" \
  -f image2pipe -c:v ppm - |
  gpuc imgproc "$@" - - |
  ffmpeg -v error -f ppm_pipe -framerate "$rate" -i - -i "$input" -map 0:v -map '1:a?' -c:a copy \
    -vf "crop=iw-mod(iw\,2):ih-mod(ih\,2),scale=out_color_matrix=bt709:out_range=tv:$exact,format=yuv420p,setsar=${aspect/:/\/}" \
    -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv -c:v libx264 -crf 18 "$output"
