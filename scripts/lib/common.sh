# shellcheck shell=bash
# What every script starts with. They all keep to what macOS's bash 3.2 has.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
case $target in
    /*) ;;
    *) target=$PWD/$target ;;
esac
export CARGO_TARGET_DIR=$target

# shellcheck source=scripts/lib/packages.sh
. "$root/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/adapter.sh
. "$root/scripts/lib/adapter.sh"
# shellcheck source=scripts/lib/wasm.sh
. "$root/scripts/lib/wasm.sh"

has cargo || die "install Rust first: https://rustup.rs"

# Tests run in each package's folder, so a relative path would point somewhere else.
if [ -n "${RESIDENT_TEST_DATA:-}" ]; then
    [ -d "$RESIDENT_TEST_DATA" ] || die "RESIDENT_TEST_DATA is not a folder: $RESIDENT_TEST_DATA"
    RESIDENT_TEST_DATA=$(cd "$RESIDENT_TEST_DATA" && pwd)
else
    unset RESIDENT_TEST_DATA
fi

# Without this, a Mesa layer prints an irrelevant error for every device that is opened.
[ -n "${XDG_RUNTIME_DIR:-}" ] || export NODEVICE_SELECT=1
