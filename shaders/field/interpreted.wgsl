// What an interpreter reads its numbers from.

@group(0) @binding(2) var<storage> records: array<Record>;
