//! Disjoint sets.

pub struct Groups(Vec<u32>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn leader(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each item's group, counting from 0, and how many groups there are.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        // An item only ever points to an earlier one, which has its number by then.
        for item in 0..self.0.len() {
            let earlier = self.0[item] as usize;
            self.0[item] = if earlier == item { count } else { self.0[earlier] };
            count += u32::from(earlier == item);
        }
        (self.0, count as usize)
    }
}
