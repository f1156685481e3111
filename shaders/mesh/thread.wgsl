// Which item a thread is for, in a dispatch that has two dimensions because one holds too few.

struct Thread {
    @builtin(global_invocation_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
}

fn index_of(thread: Thread) -> u32 {
    return thread.id.y * thread.groups.x * GROUP + thread.id.x;
}
