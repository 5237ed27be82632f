# Sourced by the other scripts: installs the Debian or Ubuntu packages that are missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
engine_packages=(g++ cmake ninja-build libboost-dev libcli11-dev libeigen3-dev libfmt-dev libssl-dev libyaml-cpp-dev
  nlohmann-json3-dev)
test_packages=(libgtest-dev libgmock-dev libbenchmark-dev)
peer_packages=(libquantlib0-dev libgsl-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
python_packages=(python3-dev python3-venv)
packing_packages=(dpkg-dev file)
host_packages=(pkg-config locales)  # for the programs in tests/install
browser_packages=()  # for the report's tests; on Ubuntu, chromium is a snap, which cannot read their folders
if grep -qsx ID=debian /etc/os-release; then browser_packages=(chromium); fi

# Elsewhere than on Debian and Ubuntu, CMake names what is missing.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      command -v "${package%-build}" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update </dev/null >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Names in $clang a clang++ that has the sanitizers. Debian 12's default one, 14, cannot compile the engine.
install_clang() {
  local release=-22
  apt-cache show clang$release &>/dev/null || release=
  install_packages clang$release libclang-rt$release-dev
  clang=clang++$release
}

conda_packages=(cli11 cmake cuda-cudart-dev cuda-nvcc-tools cuda-nvrtc-dev eigen fmt libboost-devel ninja nlohmann_json)

# conda_environment FOLDER PACKAGE...: installs them there from conda-forge, unless it has them already.
conda_environment() {
  local folder=$1
  shift
  [[ $(cat "$folder/packages" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || { echo "$0 needs micromamba on the PATH" >&2 && return 1; }
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" </dev/null >&2
  echo "$*" >"$folder/packages"
}

# build TARGET [CMAKE OPTIONS]. Standard input and output are left to the program that runs next.
build() {
  local target=$1
  shift
  if [[ ! -f $root/build/CMakeCache.txt ]]; then
    cmake -S "$root" -B "$root/build" -G Ninja "$@" || { rm -f "$root/build/CMakeCache.txt" && false; }
  elif (($#)); then
    cmake -S "$root" -B "$root/build" "$@"
  fi
  cmake --build "$root/build" --target "$target" --parallel "$(nproc)" | sed -u '/^ninja: no work to do/d; /Re-checking globbed/d'
} </dev/null >&2
