// Counts the threads of `Groups::threads`, which folds a long dispatch into rows.

const GROUP_SIZE = 64u;

fn thread_index(id: vec3u) -> u32 {
    return id.x + id.y * 1024u * GROUP_SIZE;
}
