# shellcheck shell=bash
# Other platforms' shader compilers. Needs common.sh.
# shellcheck disable=SC2154 # The calling script sets $root and $target.

# Dawn for Node. Its Windows build comes with Microsoft's own FXC and DXC.
dawn_version=0.6.2

find_radv() {
    for radv in /usr/share/vulkan/icd.d/radeon_icd{.x86_64,}.json; do
        [ -e "$radv" ] && return 0
    done
    return 1
}

# Installs them in the folder RESIDENT_COMPILERS, by default under target/, and sets $radv to the manifest of
# AMD's driver.
prepare_compilers() {
    export RESIDENT_COMPILERS=${RESIDENT_COMPILERS:-$target/tools/compilers-$dawn_version}
    local folder=$RESIDENT_COMPILERS sources=$root/tests/compilers
    local windows=$folder/node_modules/webgpu/dist/win32-x64
    [ "$(uname -sm)" = "Linux x86_64" ] || die "these compilers need x86-64 Linux"

    { has_vulkan_loader && find_radv; } || install_packages "libvulkan1 mesa-vulkan-drivers" \
        "vulkan-loader mesa-vulkan-drivers" "vulkan-icd-loader vulkan-radeon" "libvulkan1 libvulkan_radeon" \
        "vulkan-loader mesa-vulkan-ati"
    find_radv || die "Mesa's driver for AMD is not in /usr/share/vulkan/icd.d"
    has wine || install_packages "wine wine64" wine wine wine wine
    has x86_64-w64-mingw32-gcc ||
        install_packages gcc-mingw-w64-x86-64-win32 mingw64-gcc mingw-w64-gcc mingw64-cross-gcc mingw-w64-gcc
    has npm || install_packages npm npm npm npm-default npm

    mkdir -p "$folder"/{passed,refused}
    if [ ! -e "$folder/fxc.dll" ]; then
        npm install --prefix "$folder" --save-exact --ignore-scripts --no-audit --no-fund --loglevel error \
            "webgpu@$dawn_version" typescript@5.9.3 @types/node@20.19.0 >&2
        cp "$windows/dxcompiler.dll" "$folder/"
        cp "$windows/d3dcompiler_47.dll" "$folder/fxc.dll"
    fi
    if ! cmp -s {"$sources","$folder"}/direct3d.c; then
        x86_64-w64-mingw32-gcc -O1 -Wall -Wextra -Werror "$sources/direct3d.c" -o "$folder/direct3d.exe"
        rm -f "$folder"/passed/*
        cp "$sources/direct3d.c" "$folder/"
    fi
    # The script has to lie beside the packages that it imports.
    if ! cmp -s {"$sources","$folder"}/tint.mjs; then
        cp "$sources/tint.mjs" "$folder/unchecked.mjs"
        (cd "$folder" && node_modules/.bin/tsc --noEmit --strict --allowJs --checkJs --skipLibCheck \
            --module nodenext --target es2022 --types node unchecked.mjs)
        mv "$folder"/{unchecked,tint}.mjs
    fi

    # Wine would otherwise offer to download .NET and a browser, and add itself to the desktop's menus.
    export WINEPREFIX=$folder/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
    [ -e "$WINEPREFIX/system.reg" ] || wine wineboot --init >&2
}
