#!/usr/bin/env bash
# Checks a release as a new user meets it, in bare Debian 12 roots with no conda: the README's two commands, and then
# each way to install, with the checkout gone and with the optional libraries absent and present. Tarballs are also
# tried on Debian 13, whose libraries are newer than those that they bundle, and pass the raster tests with its GDAL.
# It checks HEAD, needs root and debootstrap, and takes half an hour.
#
#   tests/bare_debian.sh [PACKAGE...]
#
# A PACKAGE is a further tarball or .deb to check, such as those of ./dev package. MIRROR is for debootstrap.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

# inside ROOT SCRIPT: its mounts and processes end with it.
inside() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork bash -ec 'mount -t proc none "$1/proc"; mount --rbind /dev "$1/dev"
    exec chroot "$1" env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/usr/sbin DEBIAN_FRONTEND=noninteractive \
      bash -euo pipefail -c "$2"' - "$work/$1" "$2"
}

new_root() {
  rm -rf --one-file-system "${work:?}/$1"
  cp -a "$work/bare" "$work/$1"
  inside "$1" 'apt-get update -qq'
}

install='apt-get install -y -qq --no-install-recommends'

optional_jobs=(
  'archive:imgproc in.tar -o out.tar'
  'avif:imgproc in.png out.avif'
  'cgif:imgproc in.png out.gif'
  'gdal:calc x+1 x=placed.tif -o out.tif'
  'heif:imgproc in.heic out.jpg'
  'jxl:imgproc in.png out.jxl'
  'pango:imgproc --sheet 2 --preset warm,cool in.png -o sheet.png'
)

# check_installed ROOT PREFIX
check_installed() {
  inside "$1" "cd \$(mktemp -d); share=$2/share; PATH=$2/bin:\$PATH
    gpuc --device vulkan imgproc --brightness 0.6 --preset warm --verify \$share/gpuc/samples/lake.png out.png
    gpuc --device vulkan matmul --n 100 --verify
    gpuc --device cpu matmul --n 100 --verify
    ls out.png \$share/man/man1/gpuc-imgproc.1* \$share/gpuc/presets/warm.toml \$share/bash-completion/completions/gpuc \\
      \$share/zsh/*/_gpuc \$share/fish/vendor_completions.d/gpuc.fish \$share/doc/gpuc/licences/*/*"
}

# check_optional ROOT PREFIX MISSING: each job works, unless the regular expression MISSING matches its library.
# Then it must fail with one line that says what to install.
check_optional() {
  local job
  for job in "${optional_jobs[@]}"; do
    local run="cd /inputs; $2/bin/gpuc -q ${job#*:}"
    if [[ ${job%%:*} =~ ^($3)$ ]]; then
      inside "$1" "status=0; $run 2>error || status=\$?; cat error
        ((status == 1)) && (( \$(wc -l <error) == 1 )) && grep -q 'install the package' error"
    else
      inside "$1" "$run"
    fi
  done
}

# check_rasters ROOT PREFIX: GDAL's versions differ in how they read masks, and ./dev test meets only one.
check_rasters() {
  local script
  for script in rasters written_rasters moved_rasters terrain; do
    inside "$1" "cd \$(mktemp -d); export PATH=$2/bin:\$PATH GPUC_DEVICE=vulkan
      python3 -B /suite/tests/support/run_tests.py /suite/tests/numbers/$script.py"
  done
}

debootstrap --variant=minbase bookworm "$work/bare" ${MIRROR:+"$MIRROR"} >/dev/null
cp /etc/hosts "$work/bare/etc/"
new_root build
git clone --quiet --bare "$(dirname "${BASH_SOURCE[0]}")/.." "$work/build/gpuc.git"
inside build "$install git >/dev/null; git clone file:///gpuc.git /checkout; cd /checkout
  ./dev run imgproc --brightness 0.6 samples/lake.png out.png
  ./dev test
  ./dev package; mkdir /packages; mv build/*.tar.xz build/*.deb /packages
  cmake -B plain -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache; cmake --build plain; cmake --install plain
  mkdir /inputs; cd /inputs; convert /checkout/samples/lake.png -resize 96 in.png; heif-enc in.png -o in.heic
  tar -cf in.tar in.png; gdal_translate -q -b 1 -a_srs EPSG:4326 -a_ullr 0 1 1 0 in.png placed.tif
  mkdir /suite; mv /checkout/{tests,samples} /suite; rm -r /checkout"
cp -a "$work/build/inputs" "$work/bare/"
debootstrap --variant=minbase trixie "$work/newer" ${MIRROR:+"$MIRROR"} >/dev/null
cp /etc/hosts "$work/newer/etc/"
cp -a "$work"/build/{inputs,suite} "$work/newer/"
inside newer "apt-get update -qq
  $install mesa-vulkan-drivers libarchive13t64 gdal-bin python3-gdal python3-pil libheif1 libpangocairo-1.0-0 >/dev/null"
check_installed build /usr/local
check_optional build /usr/local none

for package in "$work"/build/packages/* "$@"; do
  new_root user
  name=$(basename "$package")
  cp "$package" "$work/user/"
  if [[ $name == *.deb ]]; then
    # The driver comes second, so that what it brings cannot hide a dependency that the package lacks.
    inside user "$install /$name >/dev/null; gpuc matmul --n 100 --device cpu; $install mesa-vulkan-drivers >/dev/null"
    check_installed user /usr
    check_optional user /usr 'avif|cgif|gdal|heif|jxl|pango'
    inside user "$install \$(dpkg-deb --field /$name Recommends | sed 's/|[^,]*//g; s/,//g') >/dev/null"
    check_optional user /usr none
  else
    inside user "$install xz-utils >/dev/null; tar -xf /$name -C /opt; /opt/*/bin/gpuc matmul --n 100 --device cpu
      $install mesa-vulkan-drivers >/dev/null"
    prefix=/opt/${name%.tar.xz}
    check_installed user "$prefix"
    check_optional user "$prefix" 'archive|gdal|heif|pango'
    inside user "$install libarchive13 gdal-bin libheif1 libpangocairo-1.0-0 >/dev/null"
    check_optional user "$prefix" none
    rm -rf "$work/newer$prefix" "$work"/newer/inputs/{out.*,sheet.png}
    tar -xf "$package" -C "$work/newer/opt"
    check_installed newer "$prefix"
    check_optional newer "$prefix" none
    check_rasters newer "$prefix"
  fi
  echo "$package: passed"
done
