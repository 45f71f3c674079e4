// `Groups::threads` folds a long dispatch into rows of workgroups, and `thread_index` undoes that.

const GROUP_SIZE = 64u;

fn thread_index(id: vec3u) -> u32 {
    return id.x + id.y * 1024u * GROUP_SIZE;
}
