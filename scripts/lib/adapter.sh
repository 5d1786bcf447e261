# shellcheck shell=bash
# Making sure that wgpu will find an adapter. Needs packages.sh.

has_gpu() {
    local node
    for node in /dev/nvidia[0-9]* /dev/dri/renderD*; do
        [ -e "$node" ] && return 0
    done
    return 1
}

has_vulkan_loader() {
    local library
    for library in /usr/lib{,64,/*-linux-gnu}/libvulkan.so.1; do
        [ -e "$library" ] && return 0
    done
    # Not `grep -q`: under pipefail, leaving early would make ldconfig fail the pipeline.
    PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep 'libvulkan\.so\.1' >/dev/null
}

# Whether the loader knows a driver whose manifest's name matches the pattern.
has_vulkan_driver() {
    local manifest
    [ -z "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || return 0
    for manifest in {/etc,/usr/share,/usr/local/share,/run/opengl-driver/share}/vulkan/icd.d/*.json; do
        # shellcheck disable=SC2254 # The argument is a pattern.
        case ${manifest##*/} in
            $1) [ -e "$manifest" ] && return 0 ;;
        esac
    done
    return 1
}

explain_unreachable_gpu() {
    local manifest=/usr/local/nvidia/share/vulkan/icd.d/nvidia_icd.json
    say "This machine has a GPU, but Vulkan cannot reach it. To fix that:"
    has_vulkan_loader || say "- install the Vulkan loader (Debian and Ubuntu: libvulkan1)"
    if [ -e /dev/nvidiactl ]; then
        say "- install libglvnd, which NVIDIA's Vulkan driver loads (Debian and Ubuntu: libegl1 libgl1 libxext6)"
        if [ -e "$manifest" ]; then
            say "- export VK_DRIVER_FILES=$manifest"
        else
            say "- start the container with NVIDIA_DRIVER_CAPABILITIES=all; outside one, install the driver's graphics libraries"
        fi
    else
        say "- install Mesa's drivers (Debian and Ubuntu: mesa-vulkan-drivers)"
        say "- join the group that owns /dev/dri/renderD*; start a container with --device /dev/dri"
    fi
}

# The quick check, before a long build. macOS always has Metal.
prepare_adapter() {
    [ "$(uname -s)" = Linux ] || return 0
    if has_gpu; then
        if ! has_vulkan_loader || ! has_vulkan_driver '*'; then
            explain_unreachable_gpu
            exit 1
        fi
    elif ! has_vulkan_loader || ! has_vulkan_driver 'lvp_*'; then
        say "This machine has no GPU, so it needs lavapipe, the software Vulkan driver."
        install_packages "libvulkan1 mesa-vulkan-drivers" "vulkan-loader mesa-vulkan-drivers" \
            "vulkan-icd-loader vulkan-swrast" "libvulkan1 libvulkan_lvp" "vulkan-loader mesa-vulkan-swrast"
    fi
}

# confirm_adapter PROGRAM: the real check, by asking the built program.
confirm_adapter() {
    local report
    if report=$("$1" info 2>&1); then
        case $report in
            *"software adapter"*) ! has_gpu || explain_unreachable_gpu ;;
        esac
    else
        say "$report"
        ! has_gpu || explain_unreachable_gpu
        exit 1
    fi
}
