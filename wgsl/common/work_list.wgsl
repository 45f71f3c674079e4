// A list that one dispatch fills and the next works through. Its count starts at zero.

struct WorkList {
    count: atomic<u32>,
    items: array<u32>,
}

// The indirect arguments of the dispatch that processes the list.
struct WorkGroups {
    x: u32,
    y: u32,
    z: u32,
}

// Returns enough workgroups for `threads`, in the rows that `thread_index` expects.
fn groups_for(threads: u32) -> WorkGroups {
    let groups = (threads + GROUP_SIZE - 1u) / GROUP_SIZE;
    return WorkGroups(min(groups, 1024u), (groups + 1023u) / 1024u, 1u);
}
