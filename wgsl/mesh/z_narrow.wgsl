// Completes the scan converter for 32-bit atomics. Every triangle is converted twice: once to find each pixel's
// nearest depth, and once, with a key, to find the first triangle that has that depth. One pipeline does both, so that
// both find the same depths to the bit.

@group(0) @binding(11) var<storage, read_write> z_buffer: array<atomic<u32>>;

fn plot(pixel: u32, depth: u32, key: u32) {
    // In the second round this changes nothing and only reads. On Mesa it is faster than `atomicLoad`.
    let nearest = atomicMax(&z_buffer[2u * pixel + 1u], depth);
    if key != 0u && nearest == depth {
        atomicMax(&z_buffer[2u * pixel], key);
    }
}
