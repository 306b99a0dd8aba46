//! The network that plays the first generation: it counts material.

use engine::Role;
use engine::nnue::{Network, Shape, Tactics};

const WIDTH: usize = 64;
/// The middle of the activation's range.
const BIAS: i16 = 128;
/// Centipawns per step of a neuron: coarse enough that all the material fits beside the bias.
const CENTIPAWNS_PER_STEP: i32 = 50;
/// With the steps above, this makes a pawn about 100 centipawns.
const OUTPUT_WEIGHT: i16 = 16;

/// A network whose output is the balance of material.
///
/// Each neuron holds bias + balance for its side, and (b + m)² − (b − m)² = 4bm is linear in m.
pub fn material_network() -> Network {
    let shape = Shape::new(WIDTH, 1, Tactics::None).expect("a supported shape");
    let mut weights = Vec::new();
    for owner_sign in [1, -1] {
        for role in Role::ALL {
            weights.extend([owner_sign * (role.value() / CENTIPAWNS_PER_STEP) as i16; 64 * WIDTH]);
        }
    }
    weights.extend([BIAS; WIDTH]);
    weights.extend([OUTPUT_WEIGHT; WIDTH]);
    weights.extend([-OUTPUT_WEIGHT; WIDTH]);
    weights.push(0);
    Network::from_weights(shape, &weights).expect("the weights fit the shape")
}
