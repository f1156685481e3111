//! Groups items by a small key in linear time, and with far fewer cache misses than a hash map.

pub struct Buckets {
    /// Where each key's items start, and lastly where they all end.
    pub starts: Vec<u32>,
    pub items: Vec<u32>,
}

impl Buckets {
    /// Groups the numbers from 0 up to `count`, each of whose keys is below `keys`.
    pub fn new(count: usize, keys: usize, key_of: impl Fn(usize) -> u32) -> Self {
        let mut starts = vec![0_u32; keys + 1];
        (0..count).for_each(|item| starts[key_of(item) as usize] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let mut items = vec![0; count];
        for item in (0..count).rev() {
            let start = &mut starts[key_of(item) as usize];
            *start -= 1;
            items[*start as usize] = item as u32;
        }
        Self { starts, items }
    }

    /// Numbers the distinct pairs of a key and a `detail`, in their order. Returns one item for each
    /// pair, and each item's number.
    pub fn distinct<T: Ord>(mut self, detail: impl Fn(usize) -> T) -> (Vec<u32>, Vec<u32>) {
        let (mut examples, mut numbers) = (Vec::new(), vec![0; self.items.len()]);
        for ends in self.starts.windows(2) {
            let bucket = &mut self.items[ends[0] as usize..ends[1] as usize];
            bucket.sort_unstable_by_key(|&item| detail(item as usize));
            for alike in bucket.chunk_by(|&a, &b| detail(a as usize) == detail(b as usize)) {
                alike.iter().for_each(|&item| numbers[item as usize] = examples.len() as u32);
                examples.push(alike[0]);
            }
        }
        (examples, numbers)
    }
}
