# shellcheck shell=bash
# Installing the distribution's packages.

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "error: $*"
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

# install_packages DEBIAN FEDORA ARCH SUSE ALPINE: each a list of package names.
# Root installs directly. Anyone else is asked first, except in CI, where nobody could answer.
install_packages() {
    local command answer
    if has apt-get; then
        command="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1"
    elif has dnf; then
        command="dnf install -y $2"
    elif has pacman; then
        command="pacman -S --needed --noconfirm $3"
    elif has zypper; then
        command="zypper --non-interactive install $4"
    elif has apk; then
        command="apk add $5"
    else
        die "install your system's equivalent of these Debian packages, then try again: $1"
    fi

    if [ "$(id -u)" = 0 ]; then
        sh -c "$command" >&2
        return
    fi
    if [ "${CI:-}" != true ]; then
        [ -t 0 ] || die "run this as root, then try again: $command"
        printf 'Run this with sudo?\n    %s\n[y/N] ' "$command" >&2
        read -r answer
        case $answer in
            [yY]*) ;;
            *) die "nothing was installed" ;;
        esac
    fi
    sudo sh -c "$command" >&2
}
