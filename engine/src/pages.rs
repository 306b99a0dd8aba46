//! The memory of tables that are read at random: zeroed, and in huge pages where the kernel has them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{fmt, io, slice};

use bytemuck::Zeroable;
use memmap2::MmapMut;

const SMALL_PAGE_BYTES: usize = 4 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;

pub struct Pages<T> {
    memory: MmapMut,
    count: usize,
    items: PhantomData<T>,
}

impl<T: Zeroable> Pages<T> {
    /// `count` zeroed items, which take no more memory than their size.
    pub fn new(count: usize) -> io::Result<Self> {
        Self::map(count, count.saturating_mul(size_of::<T>()))
    }

    /// The same in whole huge pages, for a table that is smaller than one but read at every node.
    pub fn rounded_up(count: usize) -> io::Result<Self> {
        Self::map(count, usize::MAX)
    }

    /// Only huge pages that lie wholly within the first `huge_bytes` are asked for.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn map(count: usize, huge_bytes: usize) -> io::Result<Self> {
        const { assert!(align_of::<T>() <= SMALL_PAGE_BYTES && !std::mem::needs_drop::<T>()) };
        // Linux aligns a mapping to a huge page only if its length is a multiple of one.
        let bytes = count.checked_mul(size_of::<T>());
        let bytes = bytes.and_then(|bytes| bytes.checked_next_multiple_of(HUGE_PAGE_BYTES));
        let memory = MmapMut::map_anon(bytes.ok_or(io::ErrorKind::OutOfMemory)?)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise_range(memmap2::Advice::HugePage, 0, huge_bytes.min(memory.len()));
        Ok(Self { memory, count, items: PhantomData })
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `new` made a writable, aligned mapping of `count` valid items, which lives as
        // long as `self` and is only ever reached as these items.
        unsafe { slice::from_raw_parts(self.memory.as_ptr().cast(), self.count) }
    }
}

impl<T> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.memory.as_mut_ptr().cast(), self.count) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Pages<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(out)
    }
}

impl<T: PartialEq> PartialEq for Pages<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for Pages<T> {}
