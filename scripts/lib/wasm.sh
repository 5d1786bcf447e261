# shellcheck shell=bash
# Building for the browser and other platforms. Needs packages.sh, $root and $target.
# shellcheck disable=SC2154 # The calling script sets those two.

wasm=wasm32-unknown-unknown

# prepare_toolchain TARGET...: puts a Rust that can build for those on the PATH.
prepare_toolchain() {
    local conda=$target/tools/rust platform
    has_targets "$(rustc --print sysroot)" "$@" && return 0
    if ! has_targets "$conda" "$@"; then
        has rustup && rustup target add "$@" && return 0
        has micromamba || die "install Rust for $* (rustup target add $*)"
        say "rustup could not add $*, so Rust comes from conda-forge."
        [ -x "$conda/bin/cargo" ] || micromamba create -y -q -p "$conda" -c conda-forge rust=1.96.0 >&2
        for platform; do
            micromamba install -y -q -p "$conda" -c conda-forge rust=1.96.0 "rust-std-$platform=1.96.0" >&2
        done
    fi
    PATH=$conda/bin:$PATH
}

# has_targets SYSROOT TARGET...
has_targets() {
    local platform
    for platform in "${@:2}"; do
        [ -d "$1/lib/rustlib/$platform" ] || return 1
    done
}

prepare_wasm_toolchain() {
    prepare_toolchain $wasm
}

# bind_wasm MODULE FOLDER: writes the JavaScript that loads a built module, and the module itself.
bind_wasm() {
    cargo run --quiet --manifest-path "$root/Cargo.toml" -p browser --features bind --bin bind -- "$1" "$2"
}

# assemble_demo MODULE: fills dist/ with the demo's page and its module.
assemble_demo() {
    bind_wasm "$1" "$root/dist"
    cp "$root"/crates/resident/web/*.{css,html,js,svg} "$root/dist/"
}

# Checks the page's JavaScript against its types, and against those of the module in dist/.
check_page_types() {
    local folder=$target/tools/typescript
    if [ ! -x "$folder/node_modules/.bin/tsc" ]; then
        has npm || install_packages npm npm npm npm-default npm
        mkdir -p "$folder"
        npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error typescript@5.9 >&2
    fi
    "$folder/node_modules/.bin/tsc" --project "$root/crates/resident/web"
}
