//! The `lampyr` command.

fn main() -> std::process::ExitCode {
    // With no XDG_RUNTIME_DIR, as in a container, Mesa's layer for ordering GPUs prints an "error" that is none.
    let is_unset = |name| std::env::var_os(name).is_none();
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset) {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    lampyr::app::main()
}
