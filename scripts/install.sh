# shellcheck shell=bash
# Sourced by the other scripts: installs the system packages that are missing, on Debian and Ubuntu.

# Installs whichever of the named packages are missing, and says so. Elsewhere it does nothing.
install_packages() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    echo "Installing what lampyr needs and this machine lacks: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    # One broken third-party source fails the update, but not the install.
    "${as_root[@]}" apt-get update -qq >&2 || true
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2; then
        echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
        return 1
    fi
}

# Installs a linker and what each named need takes: vulkan, gl, window or window-tests.
install_for() {
    local need packages=()
    command -v cc >/dev/null || packages+=(gcc libc6-dev)
    for need in "$@"; do
        case $need in
        vulkan)
            packages+=(libvulkan1)
            # Mesa's software driver is only for machines that have no other.
            compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ||
                packages+=(mesa-vulkan-drivers)
            ;;
        gl) packages+=(libegl1 libgl1-mesa-dri) ;;
        window) packages+=(libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0) ;;
        window-tests) packages+=(imagemagick xauth xdotool xvfb) ;;
        esac
    done
    install_packages "${packages[@]}"
}
