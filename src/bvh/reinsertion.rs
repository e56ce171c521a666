//! Improves a binary tree by moving branches to where they add the least area (Bittner, Hapala and
//! Havran 2013). Places are searched for in parallel, and taken best first where they do not clash
//! (Meister and Bittner 2018).

use rayon::prelude::*;

use super::Aabb;
use super::binary::BinaryTree;
use super::binned::{HALVE_FROM_DEPTH, Item};

/// For each pass, one in this many nodes looks for a better place: the largest, where rays go most.
const PASSES: [usize; 3] = [6, 12, 24];
/// Ends a search among boxes that all overlap, which would otherwise visit every node.
const MOST_VISITS: usize = 512;
/// No deeper than splitting alone can make a tree.
const MOST_DEPTH: u32 = HALVE_FROM_DEPTH + 16;
const NO_NODE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    bounds: Aabb,
    area: f32,
    parent: u32,
    /// For a leaf, its item and `NO_NODE`.
    children: [u32; 2],
}

struct LinkedTree {
    nodes: Vec<Link>,
    root: u32,
}

/// Makes `branch` the sibling of `target`.
struct Move {
    branch: u32,
    target: u32,
    gain: f32,
}

pub(super) fn improve(tree: BinaryTree) -> BinaryTree {
    let mut linked = LinkedTree { nodes: Vec::with_capacity(2 * tree.items.len()), root: 0 };
    linked.add(&tree.items, &tree.left_counts, NO_NODE);
    for share in PASSES {
        linked.pass(share);
    }
    let mut improved = BinaryTree::default();
    if linked.write(linked.root, 0, &mut improved) { improved } else { tree }
}

impl LinkedTree {
    fn node(&self, index: u32) -> &Link {
        &self.nodes[index as usize]
    }

    fn add(&mut self, items: &[Item], left_counts: &[u32], parent: u32) -> u32 {
        let (index, bounds) = (self.nodes.len() as u32, items[0].bounds());
        let children = [items[0].index(), NO_NODE];
        self.nodes.push(Link { bounds, area: bounds.area(), parent, children });
        if let Some((&middle, below)) = left_counts.split_first() {
            let (items, below) =
                (items.split_at(middle as usize), below.split_at(middle as usize - 1));
            self.nodes[index as usize].children =
                [self.add(items.0, below.0, index), self.add(items.1, below.1, index)];
            self.fit(index);
        }
        index
    }

    /// Returns false if the tree has grown too deep.
    fn write(&self, index: u32, depth: u32, tree: &mut BinaryTree) -> bool {
        let &Link { bounds, children: [left, right], .. } = self.node(index);
        if right == NO_NODE {
            tree.items.push(Item::new((left, bounds)));
            return true;
        }
        let (node, first_item) = (tree.left_counts.len(), tree.items.len());
        tree.left_counts.push(0);
        let is_shallow = depth < MOST_DEPTH && self.write(left, depth + 1, tree);
        tree.left_counts[node] = (tree.items.len() - first_item) as u32;
        is_shallow && self.write(right, depth + 1, tree)
    }

    fn pass(&mut self, share: usize) {
        let mut largest: Vec<_> =
            (0..).zip(&self.nodes).map(|(index, node)| (!node.area.to_bits(), index)).collect();
        // A small tree is cheap to improve throughout.
        let count = (largest.len() / share).max(1024).min(largest.len());
        largest.select_nth_unstable(count - 1);
        let mut branches: Vec<u32> = largest[..count].iter().map(|&(_, index)| index).collect();
        // Neighbours in memory search the same nodes.
        branches.sort_unstable();
        let search = |stack: &mut Vec<_>, &branch: &u32| self.best_move(branch, stack);
        let mut moves: Vec<_> = branches.par_iter().map_init(Vec::new, search).flatten().collect();
        moves.sort_by(|a, b| b.gain.total_cmp(&a.gain));

        let mut is_touched = vec![false; self.nodes.len()];
        for Move { branch, target, .. } in moves {
            let [parent, target_parent] = [branch, target].map(|node| self.node(node).parent);
            if parent == NO_NODE || target_parent == NO_NODE {
                continue;
            }
            let touched = [branch, target, parent, target_parent, self.sibling(branch)];
            // Earlier moves may have put the target inside the branch.
            if touched.iter().all(|&node| !is_touched[node as usize])
                && self.path_up(target).all(|node| node != branch)
            {
                touched.iter().for_each(|&node| is_touched[node as usize] = true);
                self.reinsert(branch, target);
            }
        }
    }

    fn path_up(&self, from: u32) -> impl Iterator<Item = u32> {
        let parent = |&node: &u32| Some(self.node(node).parent).filter(|&up| up != NO_NODE);
        std::iter::successors(Some(from), parent)
    }

    fn sibling(&self, index: u32) -> u32 {
        let [left, right] = self.node(self.node(index).parent).children;
        if left == index { right } else { left }
    }

    /// Climbs from the branch, and at each ancestor searches the other side for a place. `saved` is
    /// the area that the tree loses with the branch gone, less what the way down adds.
    fn best_move(&self, branch: u32, stack: &mut Vec<(u32, f32)>) -> Option<Move> {
        let (moved, mut visits) = (self.node(branch), 0);
        let mut best = Move { branch, target: NO_NODE, gain: 0.0 };
        let (mut saved, mut rest) = (0.0, Aabb::EMPTY);
        for below in self.path_up(branch).take_while(|&node| node != self.root) {
            let (ancestor, other) = (self.node(self.node(below).parent), self.sibling(below));
            if below == branch {
                saved = ancestor.area;
            }
            stack.push((other, saved));
            while let Some((target, saved)) = stack.pop() {
                if saved - moved.area <= best.gain || visits == MOST_VISITS {
                    continue;
                }
                visits += 1;
                let node = self.node(target);
                let gain = saved - node.bounds.union(moved.bounds).area();
                if gain > best.gain && target != self.sibling(branch) {
                    best = Move { branch, target, gain };
                }
                if node.children[1] != NO_NODE {
                    stack.extend(node.children.map(|child| (child, gain + node.area)));
                }
            }
            rest = rest.union(self.node(other).bounds);
            if below != branch {
                saved += ancestor.area - rest.area();
            }
        }
        (best.target != NO_NODE).then_some(best)
    }

    /// The branch's parent is taken out, and used again above the target.
    fn reinsert(&mut self, branch: u32, target: u32) {
        let (parent, sibling) = (self.node(branch).parent, self.sibling(branch));
        self.replace(parent, sibling);
        self.fit_above(sibling);
        self.replace(target, parent);
        self.nodes[parent as usize].children = [target, branch];
        self.nodes[target as usize].parent = parent;
        self.fit_above(branch);
    }

    fn replace(&mut self, old: u32, new: u32) {
        let parent = self.node(old).parent;
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(Link { children, .. }) => children[usize::from(children[1] == old)] = new,
            None => self.root = new,
        }
    }

    fn fit_above(&mut self, mut index: u32) {
        while index != self.root {
            index = self.node(index).parent;
            self.fit(index);
        }
    }

    fn fit(&mut self, index: u32) {
        let [left, right] = self.node(index).children.map(|child| self.node(child).bounds);
        let node = &mut self.nodes[index as usize];
        node.bounds = left.union(right);
        node.area = node.bounds.area();
    }
}
