//! Gives memory that a thread has touched, and no longer uses, back to Linux.
//!
//! A page stays resident once the deepest line has reached it. That is nothing for one thread, and
//! most of the engine's memory for a thousand.

use std::hint::black_box;
use std::marker::PhantomData;
use std::ops::Range;

/// Frees the whole pages within `unused`, whose content is then lost.
pub fn release(unused: &mut [u8]) {
    let Range { start, end } = unused.as_mut_ptr_range();
    // SAFETY: the bytes are borrowed exclusively, and any value is valid for them.
    unsafe { discard(start.expose_provenance()..end.expose_provenance()) }
}

/// A part of the stack of the thread that made it. A stack grows towards lower addresses.
pub struct Stack {
    addresses: Range<usize>,
    stays_in_its_thread: PhantomData<*const ()>,
}

impl Stack {
    /// More than the frames of [`Self::release_unused`] and of its system call take.
    const MARGIN_BYTES: usize = 1024;

    /// The `bytes` beyond the caller's frame.
    ///
    /// # Safety
    /// The calling thread's stack must have that much room left.
    pub unsafe fn beyond_here(bytes: usize) -> Self {
        let start = stack_position();
        Self { addresses: start - bytes..start, stays_in_its_thread: PhantomData }
    }

    /// How much of it the calls under way take.
    pub fn bytes_in_use(&self) -> usize {
        self.addresses.end.saturating_sub(stack_position())
    }

    /// Frees the pages that no call under way reaches.
    pub fn release_unused(&self) {
        // SAFETY: the range lies in this thread's stack, and beyond every frame that is in use.
        unsafe { discard(self.addresses.start..stack_position() - Self::MARGIN_BYTES) }
    }
}

/// An address just beyond the caller's frame.
#[inline(never)]
fn stack_position() -> usize {
    let marker = 0u8;
    black_box(&raw const marker).addr()
}

/// # Safety
/// The `addresses` must be the caller's own, and hold nothing that it needs.
#[cfg(target_os = "linux")]
unsafe fn discard(addresses: Range<usize>) {
    // SAFETY: this only reads a constant of the system.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let (start, end) = (addresses.start.next_multiple_of(page), addresses.end / page * page);
    if start < end {
        // SAFETY: these are whole pages within `addresses`. A failure only leaves them resident.
        unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
    }
}

#[cfg(not(target_os = "linux"))]
unsafe fn discard(_: Range<usize>) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_whole_pages_inside_the_range_are_lost() {
        let mut bytes = vec![1u8; 1 << 20];
        let inner = 100..bytes.len() - 100;
        release(&mut bytes[inner.clone()]);
        assert_eq!(bytes[1 << 19], 0);
        assert!(bytes[..inner.start].iter().chain(&bytes[inner.end..]).all(|&byte| byte == 1));
    }

    #[test]
    fn every_frame_in_use_survives_at_any_depth() {
        fn descend(stack: &Stack, levels: u8) -> usize {
            let mut frame = [levels; 200];
            black_box(&mut frame);
            stack.release_unused();
            let deepest =
                if levels > 1 { descend(stack, levels - 1) } else { stack.bytes_in_use() };
            assert_eq!(*black_box(&frame), [levels; 200]);
            deepest
        }
        let builder = std::thread::Builder::new().stack_size(1 << 20);
        // SAFETY: the thread has just started, with twice that room.
        let thread = builder.spawn(|| descend(&unsafe { Stack::beyond_here(1 << 19) }, 250));
        assert!(thread.unwrap().join().unwrap() > 250 * 200);
    }
}
