#!/usr/bin/env bash
# Runs every frame of a video through imgproc, into H.264 with the sound copied. Video of more than 8 bits comes out at
# 10. HDR video stays HDR: imgproc sees its stored values, so give it a LUT that was made for them.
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

rgb=rgb24
yuv=yuv420p
if [[ $(probe pix_fmt) =~ (9|1[0-6]|32|48|64)[lb]e$ ]]; then
  rgb=rgb48be
  yuv=yuv420p10le
fi

# Nothing here converts the primaries or the curve, so their tags pass through.
tag() { probe "$1" | sed -E 's/^(unknown|reserved|)$/bt709/'; }
primaries=$(tag color_primaries)
curve=$(tag color_transfer | sed 's/^bt470m$/gamma22/; s/^bt470bg$/gamma28/')
out_matrix=bt709
if [[ $primaries == bt2020 ]]; then out_matrix=bt2020nc; fi

# PPM frames carry their size, so a rotated phone video, --crop and --resize need no more care. With a size that is
# known, "-f rawvideo" and "--raw WxH:rgb24" do the same.
exact=flags=accurate_rnd+full_chroma_int
ffmpeg -v error -nostdin -i "$input" -map 0:v:0 -r "$rate" -vf "scale=in_color_matrix=$matrix:$exact,format=$rgb" \
  -f image2pipe -c:v ppm - |
  gpuc imgproc "$@" - - |
  ffmpeg -v error -f ppm_pipe -framerate "$rate" -i - -i "$input" -map 0:v -map '1:a?' -c:a copy \
    -vf "crop=iw-mod(iw\,2):ih-mod(ih\,2),scale=out_color_matrix=${out_matrix%nc}:out_range=tv:$exact,format=$yuv,setsar=${aspect/:/\/}" \
    -colorspace "$out_matrix" -color_primaries "$primaries" -color_trc "$curve" -color_range tv -c:v libx264 -crf 18 "$output"
