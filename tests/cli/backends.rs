//! Choosing an adapter, and being told what to do when that fails. The variables that hide drivers are Mesa's.

use crate::support::Folder;

const DRAW: &str = "square.obj --size 8x8 -o out.png";
const NO_VULKAN: [(&str, &str); 2] = [("VK_DRIVER_FILES", "absent.json"), ("VK_ICD_FILENAMES", "absent.json")];
const NO_GL: (&str, &str) = ("__EGL_VENDOR_LIBRARY_FILENAMES", "absent.json");

fn backend_used(variables: &[(&'static str, &'static str)]) -> String {
    let run = Folder::with_variables(variables).succeed("square.obj --size 8x8 --bench --frames 1");
    serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["backend"].as_str().unwrap().into()
}

#[test]
fn the_backend_is_the_one_asked_for_or_else_one_that_exists() {
    assert_eq!(backend_used(&[("WGPU_BACKEND", "vulkan")]), "vulkan");
    assert_eq!(backend_used(&[("WGPU_BACKEND", "GL")]), "gl");
    assert_eq!(backend_used(&[("WGPU_BACKEND", ""), NO_VULKAN[0], NO_VULKAN[1]]), "gl");
}

#[test]
fn each_adapter_is_listed_with_its_backend_and_paths() {
    let listing = Folder::with_variables(&[("WGPU_BACKEND", "")]).succeed("adapters").stdout;
    let values =
        |key| -> Vec<_> { listing.lines().filter_map(|line| line.trim().strip_prefix(key)).map(str::trim).collect() };
    let [backends, cubemaps] = ["backend", "cubemap"].map(values);
    assert!(backends.contains(&"vulkan") && backends.contains(&"gl") && cubemaps.len() == backends.len(), "{listing}");
    assert_eq!([values("multiview").len(), values("profile").len()], [backends.len(); 2], "{listing}");
    assert_eq!(listing.matches("used by default").count(), 1, "{listing}");
}

#[test]
fn the_picture_is_the_same_with_and_without_the_restart_for_huge_pages() {
    let picture = |variables| Folder::with_variables(variables).picture("square.obj");
    assert_eq!(picture(&[]), picture(&[("LAMPYR_NO_RESTART", "1")]));
}

#[test]
fn a_wrong_backend_or_name_says_what_would_do() {
    for arguments in [DRAW, "adapters"] {
        Folder::with_variables(&[("WGPU_BACKEND", "opengl")]).fail(arguments, 1, &["opengl", "vulkan, metal, dx12"]);
        Folder::with_variables(&[("WGPU_BACKEND", "metal")]).fail(arguments, 1, &["does not exist on this system"]);
        Folder::with_variables(&[("LAMPYR_DEVICE_PROFILE", "cpu")]).fail(arguments, 1, &["use gpu or software"]);
    }
    Folder::with_variables(&[("WGPU_ADAPTER_NAME", "abacus")]).fail(DRAW, 1, &["WGPU_ADAPTER_NAME=abacus", "unset"]);
}

#[test]
fn with_no_driver_it_says_what_to_install_and_does_what_needs_none() {
    let folder = Folder::with_variables(&[("WGPU_BACKEND", ""), NO_VULKAN[0], NO_VULKAN[1], NO_GL]);
    for arguments in [DRAW, "adapters"] {
        folder.fail(arguments, 1, &["no graphics adapter", "mesa-vulkan-drivers"]);
    }
    assert!(folder.succeed("info square.obj").stdout.contains("triangles"));
    folder.succeed("square.obj -o scene.toml");
}

#[test]
fn an_adapter_without_compute_is_refused() {
    let old_gl = [
        ("WGPU_BACKEND", "gl"),
        ("MESA_GL_VERSION_OVERRIDE", "3.3"),
        ("MESA_GLES_VERSION_OVERRIDE", "3.0"),
        ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader"),
    ];
    let folder = Folder::with_variables(&old_gl);
    folder.fail(DRAW, 1, &["no compute shaders", "OpenGL 4.3"]);
    let listing = folder.succeed("adapters").stdout;
    assert!(listing.contains("no compute shaders") && !listing.contains("used by default"), "{listing}");
}

#[test]
fn asking_for_a_path_that_the_adapter_lacks_is_an_error() {
    let folder = Folder::with_variables(&[("WGPU_BACKEND", "gl")]);
    folder.fail("room.toml --cubemap multiview -o out.png", 1, &["multiview", "six-pass"]);
}

/// On GL, as Mesa 26's Vulkan keeps its own memory in a file and crashes when that cannot grow.
#[test]
#[cfg(unix)]
fn a_limit_on_a_files_size_loses_no_picture() {
    Folder::with_variables(&[("WGPU_BACKEND", "gl")]).assert_a_size_limit_loses_nothing("a.png");
}
