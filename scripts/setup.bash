# Sourced by the scripts beside it: installs packages and builds. Progress goes to stderr.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Tests run in their build folders, where a relative path would name something else.
if [[ -n ${GPUPRIM_DATA-} ]]; then
  GPUPRIM_DATA=$(realpath "$GPUPRIM_DATA")
fi

# Debian's and Ubuntu's names.
demo_packages=(gcc libc6-dev cmake ninja-build pkg-config python3-glad libegl1 libegl-mesa0
  libgl1-mesa-dri libglx-mesa0 libglfw3-dev libassimp-dev liblzf-dev libpopt-dev libstb-dev
  libcglm-dev)
test_packages=("${demo_packages[@]}" libcmocka-dev liblzma-dev g++ git libsdl2-dev libepoxy-dev
  libglew-dev xvfb xauth xz-utils)

needed_packages=()

# install_packages NAME...
install_packages() {
  needed_packages+=("$@")
  command -v apt-get >/dev/null || return 0

  local missing=() package
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source should not stop an install from the others.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  if command -v ninja >/dev/null; then
    export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  fi
  if ! cmake -S "$root" --preset "$@" >/dev/null; then
    echo "Configuring failed. These packages are needed, by their names on Debian:" >&2
    echo "  ${needed_packages[*]}" >&2
    exit 1
  fi
}

# build PRESET [CMAKE_BUILD_OPTION...]
build() {
  cmake --build "$root/build/$1" --parallel "$jobs" "${@:2}" >&2
}
