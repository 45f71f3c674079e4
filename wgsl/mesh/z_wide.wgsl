// Completes the scan converter for 64-bit atomics, with which one conversion settles both depth and key.

@group(0) @binding(11) var<storage, read_write> z_buffer: array<atomic<u64>>;

fn plot(pixel: u32, depth: u32, key: u32) {
    atomicMax(&z_buffer[pixel], (u64(depth) << 32u) | u64(key));
}
