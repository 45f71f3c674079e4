//! What reading a volume allocates. It has a binary to itself, as the count is the whole process's.

#[allow(dead_code)]
#[path = "formats/write/mod.rs"]
mod write;

use std::path::Path;

use lampyr::formats::read_volume;
use write::dicom::{EXPLICIT, Elements, RLE, Value, rle};
use write::volumes::{Nifti, Phantom};
use write::{Folder, gzip};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// Whether it opens, and the most bytes in use meanwhile.
fn peak(path: &Path) -> (bool, usize) {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    (read_volume(path, &Default::default(), &mut Vec::new()).is_ok(), HEAP.peak_usage() - before)
}

#[test]
fn reading_takes_less_than_twice_the_voxels_and_nothing_for_a_false_claim() {
    // Each thread may hold a slice.
    rayon::ThreadPoolBuilder::new().num_threads(4).build_global().unwrap();
    let (folder, phantom) = (Folder::new(), Phantom::new([160, 160, 48]));
    let mut paths = vec![
        folder.save("a.nrrd", phantom.nrrd()),
        folder.save("a.mha", phantom.metaimage()),
        folder.save("a.nii.gz", gzip(&phantom.nifti().file())),
        folder.save("a.tif", phantom.tiff("a stack")),
        folder.save("a_160x160x48_int16.raw", phantom.bytes()),
    ];
    let slices = (0..48).map(|z| folder.save(&format!("dicom/{z}"), Elements::slice(&phantom, z).file(EXPLICIT)));
    paths.extend(slices.max().filter(|_| cfg!(feature = "dicom")));
    for path in paths {
        let (opens, bytes) = peak(&path);
        assert!(opens && bytes < 2 * phantom.bytes().len(), "{} took {bytes} bytes", path.display());
    }

    let claim = Phantom { size: [1000; 3], ..Phantom::new([2; 3]) };
    let slice = Elements::slice(&Phantom::new([2; 3]), 0).packed(|pixels| vec![rle(pixels)]);
    let slice = slice.with(0x0028_0010, Value::Words(vec![8000])).with(0x0028_0011, Value::Words(vec![8000]));
    for path in [
        folder.save("claim/a.dcm", slice.file(RLE)),
        folder.save("a.nrrd", claim.nrrd()),
        folder.save("a.mha", claim.metaimage()),
        folder.save("a.nii", claim.nifti().file()),
        folder.save("a.nii.gz", gzip(&Nifti { version: 2, ..claim.nifti() }.file())),
        folder.save("a_1000x1000x1000_int16.raw.gz", gzip(&claim.bytes())),
    ] {
        let (opens, bytes) = peak(&path);
        assert!(!opens && bytes < 1 << 20, "{} took {bytes} bytes", path.display());
    }
}
