//! Choosing and moving lanes, for everything that is made of field elements.

use std::hint::black_box;

use super::field::Fp;
use super::simd::{LANES, Limb};

/// All ones in each chosen lane, and zero in the others.
#[derive(Clone, Copy)]
pub struct Mask(pub Limb);

impl Mask {
    /// The mask is opaque, so the compiler cannot turn its use back into a branch or an index.
    #[inline(always)]
    pub fn new(is_chosen: impl Fn(usize) -> bool) -> Self {
        Self(black_box(Limb::new(std::array::from_fn(|lane| -i32::from(is_chosen(lane))))))
    }

    #[inline(always)]
    pub fn lane(chosen: usize) -> Self {
        Self::new(|lane| lane == chosen)
    }

    pub fn all_vartime(self) -> bool {
        self.0.lanes() == [-1; LANES]
    }

    pub fn any_vartime(self) -> bool {
        self.0.lanes() != [0; LANES]
    }
}

/// Four independent values.
pub trait Lanes: Copy {
    /// Calls `visit` on each field element of `self`, with the like one of `other`.
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp));

    /// Copies the chosen lanes of `other`, with no branch.
    #[inline(always)]
    fn assign_if(&mut self, mask: Mask, other: &Self) {
        self.zip(other, &|ours, theirs| ours.blend(mask, theirs));
    }

    /// Lane `i` of the result is lane `order[i]`. The order is public.
    fn rearranged(&self, order: [usize; LANES]) -> Self {
        let mut result = *self;
        result.zip(self, &|ours, theirs| ours.rearrange(order, theirs));
        result
    }
}

impl Lanes for Fp {
    #[inline(always)]
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        visit(self, other);
    }
}

impl<T: Lanes, const N: usize> Lanes for [T; N] {
    #[inline(always)]
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        self.iter_mut().zip(other).for_each(|(ours, theirs)| ours.zip(theirs, visit));
    }
}

/// One to four items, with the last repeated in the spare lanes.
pub fn padded<T: Copy>(items: &[T]) -> [T; LANES] {
    assert!(items.len() <= LANES);
    std::array::from_fn(|lane| items[lane.min(items.len() - 1)])
}
