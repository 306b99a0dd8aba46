//! A network file is refused, or evaluates and is written back the same.

#![no_main]

use engine::nnue::{Accumulators, Network, NetworkError};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // No fuzzer guesses a size and a checksum, so the input is repeated and signed to get past them.
    if let Err(NetworkError::Size { expected_bytes }) = Network::from_bytes(bytes) {
        let mut file = bytes.repeat(expected_bytes.div_ceil(bytes.len()));
        file.truncate(expected_bytes - 4);
        let (header, weights) = file.split_at_mut(24);
        // Unless most weights are small, every file would fail on their range.
        if header[16] % 2 == 1 {
            weights.chunks_mut(2).rev().take(1 << 16).for_each(|weight| weight[1] = 0);
        }
        file.extend(crc32fast::hash(&file).to_le_bytes());
        let Ok(network) = Network::from_bytes(&file) else { return };
        let mut layers = Accumulators::new(&network).unwrap();
        layers.evaluate(engine::InstructionSet::fastest(), &network, &engine::Position::default());
        assert!(network.to_bytes() == file);
    }
});
