//! Huge pages for the whole process, the driver's allocations included.
//!
//! A first frame touches hundreds of megabytes, and faulting them in 4 KiB at a time takes up to a quarter of the
//! start-up. Where Linux gives huge pages only on request, glibc can be told to ask, but only as a program starts.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// Setting this variable to any value prevents the restart.
const NO_RESTART: &str = "LAMPYR_NO_RESTART";
const TUNABLES: &str = "GLIBC_TUNABLES";

/// Re-executes the process with huge pages enabled, if that would help. Otherwise it returns.
pub fn restart_with_huge_pages() {
    let policy = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").unwrap_or_default();
    if !policy.contains("[madvise]") || [NO_RESTART, TUNABLES].iter().any(|name| std::env::var_os(name).is_some()) {
        return;
    }
    let mut arguments = std::env::args_os();
    let (Some(name), Ok(program)) = (arguments.next(), std::env::current_exe()) else { return };
    // If the program was started through a loader, `current_exe` is the loader, which must not be re-executed.
    if program.file_name() == Path::new(&name).file_name() {
        let variables = [(NO_RESTART, "1"), (TUNABLES, "glibc.malloc.hugetlb=1")];
        let _failure = Command::new(program).arg0(name).args(arguments).envs(variables).exec();
    }
}
