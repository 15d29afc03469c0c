//! The machine that TKE buys for a pod on a super node.

use podfit_model::labels::{CPU, MEMORY};
use podfit_model::{Objects, Pod, Quantity, Resources};

use super::annotations;

const GIB: i64 = 1024;

enum Memory {
    /// In MiB.
    OneOf(&'static [i64]),
    /// Any whole number of GiB from the first to the second.
    Between(i64, i64),
}

/// Thousandths of a core, and the memory that is sold with them. The last two are sold only in China.
const SIZES: [(i64, Memory); 10] = [
    (250, Memory::OneOf(&[512, GIB, 2 * GIB])),
    (500, Memory::Between(1, 4)),
    (1_000, Memory::Between(1, 8)),
    (2_000, Memory::Between(4, 16)),
    (4_000, Memory::Between(8, 32)),
    (8_000, Memory::Between(16, 32)),
    (12_000, Memory::Between(24, 48)),
    (16_000, Memory::Between(32, 64)),
    (32_000, Memory::OneOf(&[64 * GIB, 128 * GIB, 256 * GIB])),
    (64_000, Memory::OneOf(&[128 * GIB, 192 * GIB, 256 * GIB, 512 * GIB])),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub cpu: Quantity,
    pub memory: Quantity,
}

const fn size(milli_cores: i64, mebibytes: i64) -> Size {
    Size { cpu: Quantity::from_milli(milli_cores), memory: Quantity::from_units(mebibytes << 20) }
}

const WHEN_UNSET: Size = size(1_000, 2 * GIB);
pub const LARGEST: Size = size(64_000, 512 * GIB);

impl Size {
    /// The size that the `cpu` and `mem` annotations name, if both are there and well formed.
    pub fn annotated(objects: &Objects, pod: &Pod) -> Option<Self> {
        let amount = |key| annotations::value(objects, pod, key)?.parse().ok();
        Some(Self { cpu: amount(annotations::CPU)?, memory: amount(annotations::MEMORY)? })
    }

    /// The greater of the pod's requests and its largest limit.
    pub fn needed(objects: &Objects, pod: &Pod, requests: &Resources) -> Self {
        let need = |resource| {
            let limits = pod.spec.all_containers().map(|container| container.resources.limits.amount(resource));
            limits.fold(requests.amount(resource), Quantity::max)
        };
        let needed = Self::annotated(objects, pod).unwrap_or(Self { cpu: need(CPU), memory: need(MEMORY) });
        if needed.cpu.is_zero() && needed.memory.is_zero() { WHEN_UNSET } else { needed }
    }

    /// The smallest size on sale that holds this one.
    pub fn rounded_up(self) -> Option<Self> {
        let mut on_sale = SIZES.iter().flat_map(|(cores, memory)| {
            let amounts = match *memory {
                Memory::OneOf(amounts) => amounts.to_vec(),
                Memory::Between(least, most) => (least..=most).map(|gibibytes| gibibytes * GIB).collect(),
            };
            amounts.into_iter().map(|amount| size(*cores, amount))
        });
        on_sale.find(|sold| sold.cpu >= self.cpu && sold.memory >= self.memory)
    }

    pub fn is_too_large(self) -> bool {
        self.cpu > LARGEST.cpu || self.memory > LARGEST.memory
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_is_rounded_up_to_a_size_on_sale() {
        assert_eq!(size(100, 64).rounded_up(), Some(size(250, 512)));
        assert_eq!(size(250, 3 * GIB).rounded_up(), Some(size(500, 3 * GIB)));
        assert_eq!(size(1_500, GIB).rounded_up(), Some(size(2_000, 4 * GIB)));
        assert_eq!(size(4_000, 33 * GIB).rounded_up(), Some(size(12_000, 33 * GIB)));
        assert_eq!(LARGEST.rounded_up(), Some(LARGEST));
        assert_eq!(size(64_001, GIB).rounded_up(), None);
    }
}
