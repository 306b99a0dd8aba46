//! Sampling by perf events: the kernel copies a thread's registers and the top of its stack, and
//! the thread runs on.

use std::collections::BTreeSet;
use std::time::Duration;
use std::{io, mem};

use cores::CoreSet;
use perf_sampling::data::{Record, Sample};
use perf_sampling::events::Software;
use perf_sampling::{Builder, SampleFlag};
use procfs::FromRead;
use procfs::process::Stat;

use super::{Hits, Sampler, Settings};
use crate::profile::code::{Frame, Images, KERNEL, Registers, Spaces, Stack};

/// More would reach further callers, but the copy pushes the engine's data out of the caches.
const STACK_BYTES: u32 = 24 << 10;
/// All of a user's buffers share one allowance of locked memory, so smaller ones are tried next.
const BUFFER_BYTES: [usize; 4] = [1 << 20, 512 << 10, 256 << 10, 128 << 10];

pub struct Perf {
    /// An event that is inherited needs a buffer for each core.
    buffers: Vec<perf_sampling::Sampler>,
    settings: Settings,
    /// How long the smallest buffer takes to fill by a quarter.
    pause: Duration,
    spaces: Spaces,
    /// The samples that were taken, lost, or booked to the kernel since the events were opened.
    accounted: u64,
    /// The samples that the clock had earned when the search began.
    due_before: u64,
    /// The processes that the engine had when it started.
    pids: BTreeSet<u32>,
    /// Their [`Self::kernel_time`] when the search began.
    kernel_time_before: Duration,
}

impl Perf {
    /// For the programs that the calling thread starts from now on, while they run on `cores`.
    /// The thread would be sampled too, so it should end once it has started them.
    pub fn for_next_child(cores: &CoreSet, settings: Settings) -> io::Result<Self> {
        let mut builder = Builder::new(Software::TASK_CLOCK);
        builder.inherit(true).sample_period(settings.period.as_nanos() as u64);
        builder.sample(SampleFlag::TID | SampleFlag::IP);
        if settings.with_callers {
            builder.sample(SampleFlag::REGS_USER).sample_regs_user(Registers::PERF_MASK);
            builder.sample(SampleFlag::STACK_USER).sample_stack_user(STACK_BYTES);
        }
        let mut refusal = io::ErrorKind::OutOfMemory.into();
        for bytes in BUFFER_BYTES {
            let open = |core| builder.one_cpu(core).build()?.sampled(bytes);
            match cores.iter().map(open).collect() {
                Ok(buffers) => {
                    let pause = settings.period * (bytes as u32 / STACK_BYTES / 4);
                    return Ok(Self {
                        buffers,
                        settings,
                        pause,
                        spaces: Spaces::default(),
                        accounted: 0,
                        due_before: 0,
                        pids: BTreeSet::new(),
                        kernel_time_before: Duration::ZERO,
                    });
                }
                Err(cause) => refusal = cause,
            }
        }
        Err(refusal)
    }

    /// Reads the code of these processes now, while no buffer can overflow.
    pub fn prepared_for(mut self, pids: BTreeSet<u32>, images: &mut Images) -> Self {
        pids.iter().for_each(|&pid| self.spaces.prepare(pid, images));
        Self { pids, ..self }
    }

    /// How long the kernel has worked for the engine, to the tick.
    fn kernel_time(&self) -> Duration {
        let stats = self.pids.iter().flat_map(|pid| Stat::from_file(format!("/proc/{pid}/stat")));
        tick() * stats.map(|stat| stat.stime + stat.cstime as u64).sum::<u64>() as u32
    }
}

impl Sampler for Perf {
    fn begin(&mut self, _: &mut Images) -> io::Result<()> {
        self.kernel_time_before = self.kernel_time();
        self.buffers.iter_mut().try_for_each(|buffer| buffer.enable())
    }

    fn step(&mut self, images: &mut Images, hits: &mut Hits) -> Duration {
        for buffer in &mut self.buffers {
            while let Some(record) = buffer.next_record() {
                match record.parse_record() {
                    Ok(Record::Sample(sample)) => {
                        self.accounted += 1;
                        if let Some(stack) = stack_of(&sample, &mut self.spaces, images) {
                            hits.add(stack, 1);
                        }
                    }
                    Ok(Record::Lost(lost)) => self.accounted += lost.lost,
                    _ => {}
                }
            }
        }
        self.pause
    }

    fn end(&mut self, images: &mut Images, hits: &mut Hits) -> io::Result<()> {
        self.buffers.iter_mut().try_for_each(|buffer| buffer.disable())?;
        self.step(images, hits);
        // An ordinary user gets no samples of the kernel, but the clock runs on in it.
        let ran_ns: u64 = self.buffers.iter_mut().map(|it| it.read()).sum::<io::Result<_>>()?;
        let due = ran_ns / self.settings.period.as_nanos() as u64;
        let missing = due.saturating_sub(self.accounted);
        self.accounted += missing;
        // Each thread is also part of the way to its next sample, which adds up in a thousand.
        let most = self.kernel_time().saturating_sub(self.kernel_time_before) + tick();
        let in_kernel = missing.min(most.div_duration_f64(self.settings.period) as u64);
        // If samples of the engine were lost, the kernel must lose as large a part of its own.
        let earned = due.saturating_sub(mem::replace(&mut self.due_before, due));
        let kept =
            hits.stacks.values().sum::<u64>() as f64 / earned.saturating_sub(in_kernel) as f64;
        let in_kernel = (in_kernel as f64 * kept.min(1.0)).round() as u64;
        (0..in_kernel).for_each(|_| hits.add(vec![Frame::named(KERNEL)], 1));
        Ok(())
    }
}

fn tick() -> Duration {
    Duration::from_secs(1) / procfs::ticks_per_second() as u32
}

fn stack_of(sample: &Sample, spaces: &mut Spaces, images: &mut Images) -> Option<Stack> {
    // The threads that the lab starts for an engine inherit its events too.
    let pid = sample.pid().filter(|&pid| pid != std::process::id())?;
    let registers = sample.regs_user().and_then(|it| Registers::from_perf(&it.regs));
    let Some((registers, copy)) = registers.zip(sample.stack_user()) else {
        return Some(vec![spaces.locate(pid, sample.ip()?, images)]);
    };
    let word_at = |address: u64| {
        let offset = usize::try_from(address.checked_sub(registers.stack_pointer)?).ok()?;
        Some(u64::from_ne_bytes(*copy.get(offset..)?.first_chunk()?))
    };
    Some(spaces.unwind(pid, registers, word_at, images))
}
