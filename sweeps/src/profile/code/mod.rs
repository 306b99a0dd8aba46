//! From a thread's registers and stack to the names of its functions.

mod image;
mod names;
mod perf_map;
mod registers;
mod space;

pub use image::Images;
pub use names::{Inlined, Namer, UNNAMED_GENERATED};
pub use registers::Registers;
pub use space::Spaces;

/// The outermost frame of a stack that could not be followed to its end.
pub const UNKNOWN_CALLERS: &str = "[callers unknown]";
/// Stands for the time that the kernel worked for the engine.
pub const KERNEL: &str = "[kernel]";
/// Stands for the time of a process that the kernel does not let the lab look into.
pub const UNTRACEABLE: &str = "[untraceable]";

/// One call in a stack. Naming it is slow, and waits until the engine has ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    /// At an address as the program or library itself counts them.
    Native { image: usize, address: u64 },
    /// In code that a runtime made.
    Generated { pid: u32, address: u64 },
    /// A Python function, or one of the constants above.
    Named(String),
}

/// With the innermost call first.
pub type Stack = Vec<Frame>;

impl Frame {
    pub fn named(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}
