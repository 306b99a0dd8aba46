//! Where each process has its code, and the walk up a stack by the tables that compilers leave for
//! exceptions. It needs no frame pointers, and stripping keeps the tables.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use framehop::{
    CacheNative, FrameAddress, MayAllocateDuringUnwind, Module, Unwinder, UnwinderNative,
};
use procfs::process::{MMPermissions, MMapPath, MemoryMaps};
use procfs::{FromRead, ProcError};

use super::{Frame, Images, Registers, Stack, UNKNOWN_CALLERS, UNTRACEABLE};

const DEEPEST_STACK: usize = 512;
/// An address outside the known code has the map read again, but no more often than this.
const REREAD_INTERVAL: Duration = Duration::from_millis(5);

/// The address spaces of one engine's processes.
#[derive(Default)]
pub struct Spaces {
    by_pid: HashMap<u32, Space>,
    cache: CacheNative<MayAllocateDuringUnwind>,
}

#[derive(Default)]
struct Space {
    /// In the order of their addresses.
    mappings: Vec<Mapping>,
    unwinder: UnwinderNative<Arc<[u8]>, MayAllocateDuringUnwind>,
    read_at: Option<Instant>,
    is_closed: bool,
}

struct Mapping {
    addresses: Range<u64>,
    /// The image, and where its address 0 lies. Generated code has none.
    image: Option<(usize, u64)>,
}

impl Spaces {
    /// Reads a process's code now, so that no sample has to wait for it.
    pub fn prepare(&mut self, pid: u32, images: &mut Images) {
        let space = self.by_pid.entry(pid).or_default();
        if space.read_at.is_none() {
            space.read(pid, images);
        }
    }

    /// Only the innermost call.
    pub fn locate(&mut self, pid: u32, address: u64, images: &mut Images) -> Frame {
        let space = self.by_pid.entry(pid).or_default();
        let is_stale = || space.read_at.is_none_or(|at| at.elapsed() > REREAD_INTERVAL);
        if space.frame_at(pid, address).is_none() && is_stale() {
            space.read(pid, images);
        }
        let unknown =
            || if space.is_closed { Frame::named(UNTRACEABLE) } else { Frame::named("[unknown]") };
        space.frame_at(pid, address).unwrap_or_else(unknown)
    }

    /// `word_at` reads the thread's stack.
    pub fn unwind(
        &mut self,
        pid: u32,
        registers: Registers,
        mut word_at: impl FnMut(u64) -> Option<u64>,
        images: &mut Images,
    ) -> Stack {
        let Registers { program_counter, for_unwinding: mut now, .. } = registers;
        let mut stack = vec![self.locate(pid, program_counter, images)];
        let space = &self.by_pid[&pid];
        let mut at = FrameAddress::from_instruction_pointer(program_counter);
        while stack.len() < DEEPEST_STACK {
            let (callee, mut read) = (now, |address| word_at(address).ok_or(()));
            let call = match space.unwinder.unwind_frame(at, &mut now, &mut self.cache, &mut read) {
                Ok(None) => return stack,
                found => found.ok().flatten().and_then(FrameAddress::from_return_address),
            };
            let caller = call.and_then(|call| space.frame_at(pid, call.address_for_lookup()));
            let Some((call, caller)) = call.zip(caller) else { break };
            Registers::skip_alignment(callee, &mut now, &mut word_at);
            stack.push(caller);
            at = call;
        }
        stack.push(Frame::named(UNKNOWN_CALLERS));
        stack
    }
}

impl Space {
    /// A process that has ended keeps the map that it had, for its last samples.
    fn read(&mut self, pid: u32, images: &mut Images) {
        match MemoryMaps::from_file(format!("/proc/{pid}/maps")) {
            Ok(maps) if maps.len() > 0 => *self = Self::of(pid, &maps, images),
            Err(ProcError::PermissionDenied(_)) => self.is_closed = true,
            _ => {}
        }
        self.read_at = Some(Instant::now());
    }

    fn of(pid: u32, maps: &MemoryMaps, images: &mut Images) -> Self {
        let mut space = Self::default();
        for map in maps.iter().filter(|map| map.perms.contains(MMPermissions::EXECUTE)) {
            let addresses = map.address.0..map.address.1;
            let path = match &map.pathname {
                MMapPath::Path(path) => Some(path.as_path()),
                MMapPath::Vdso => Some(Path::new("vdso")),
                _ => None,
            };
            let image = path.map(|path| {
                let index = images.index_of(pid, map, path);
                let image = images.get(index);
                let first_address = map.offset.wrapping_add(image.address_less_offset);
                let origin = addresses.start.wrapping_sub(first_address);
                let (name, tables) = (image.name.clone(), image.unwind_tables.clone());
                space.unwinder.add_module(Module::new(name, addresses.clone(), origin, tables));
                (index, origin)
            });
            space.mappings.push(Mapping { addresses, image });
        }
        space
    }

    fn frame_at(&self, pid: u32, address: u64) -> Option<Frame> {
        let index = self.mappings.partition_point(|it| it.addresses.end <= address);
        let mapping = self.mappings.get(index).filter(|it| it.addresses.contains(&address))?;
        Some(match mapping.image {
            Some((image, origin)) => Frame::Native { image, address: address.wrapping_sub(origin) },
            None => Frame::Generated { pid, address },
        })
    }
}
