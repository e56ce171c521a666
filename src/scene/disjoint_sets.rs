//! Union-find, for the connected pieces of a surface.

/// Each member either agrees with its set's first or is flipped against it.
pub(crate) struct DisjointSets {
    /// No member's parent comes after it.
    parents: Vec<u32>,
    /// Against its parent.
    is_flipped: Vec<bool>,
}

/// The finished [`DisjointSets`].
pub(crate) struct Labels {
    pub count: usize,
    /// By member, the number of its group.
    pub groups: Vec<u32>,
    pub is_flipped: Vec<bool>,
}

impl DisjointSets {
    pub fn new(members: usize) -> Self {
        Self { parents: (0..members as u32).collect(), is_flipped: vec![false; members] }
    }

    /// It changes nothing if the two are in one group already.
    pub fn join(&mut self, one: usize, other: usize, disagree: bool) {
        let [(one, one_flip), (other, other_flip)] =
            [one, other].map(|member| self.root_and_flip(member));
        if one != other {
            self.parents[one.max(other)] = one.min(other) as u32;
            self.is_flipped[one.max(other)] = one_flip ^ other_flip ^ disagree;
        }
    }

    /// The first member of its set.
    pub fn root(&mut self, member: usize) -> usize {
        self.root_and_flip(member).0
    }

    fn root_and_flip(&mut self, mut member: usize) -> (usize, bool) {
        let mut is_flipped = false;
        while self.parents[member] as usize != member {
            let parent = self.parents[member] as usize;
            self.parents[member] = self.parents[parent];
            self.is_flipped[member] ^= self.is_flipped[parent];
            is_flipped ^= self.is_flipped[member];
            member = self.parents[member] as usize;
        }
        (member, is_flipped)
    }

    pub fn labels(self) -> Labels {
        let (Self { parents: mut groups, mut is_flipped }, mut count) = (self, 0);
        for member in 0..groups.len() {
            let parent = groups[member] as usize;
            groups[member] = if parent == member { count as u32 } else { groups[parent] };
            is_flipped[member] ^= is_flipped[parent];
            count += usize::from(parent == member);
        }
        Labels { count, groups, is_flipped }
    }
}
