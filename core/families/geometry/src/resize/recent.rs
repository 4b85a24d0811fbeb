//! Keeps the last few plans. A program mostly resizes frame after frame in one way, and a small frame takes less time
//! than its plan.

use std::sync::{Arc, Mutex};

use oxpp_base::cpu::{self, Level};
use oxpp_base::os::system::keep_code_mapped;

const KEPT: usize = 4;
/// A plan with more weights than this is not kept. One with as many takes about a megabyte.
const MOST_WEIGHTS: usize = 1 << 16;

type Entries<Key, Plan> = [Option<((Key, Level), Arc<Plan>)>; KEPT];

/// The latest to be used come first.
pub struct Recent<Key, Plan>(Mutex<Entries<Key, Plan>>);

impl<Key: PartialEq, Plan> Recent<Key, Plan> {
    pub const fn new() -> Self {
        Self(Mutex::new([const { None }; KEPT]))
    }

    /// The plan that `make` gives for `key`, which has about this many `weights`. No call waits for the lock, which
    /// in a forked child may be held for ever.
    pub fn get(&self, key: Key, weights: usize, make: impl FnOnce() -> Plan) -> Arc<Plan> {
        let key = (key, cpu::level());
        if let Ok(mut entries) = self.0.try_lock()
            && let Some(found) = entries.iter().position(|entry| entry.as_ref().is_some_and(|entry| entry.0 == key))
        {
            entries[..=found].rotate_right(1);
            if let Some((_, plan)) = &entries[0] {
                return Arc::clone(plan);
            }
        }
        let plan = Arc::new(make());
        if weights <= MOST_WEIGHTS
            && let Ok(mut entries) = self.0.try_lock()
        {
            if entries[0].is_none() {
                // Each `dlclose` would otherwise lose the plans.
                keep_code_mapped();
            }
            entries.rotate_right(1);
            entries[0] = Some((key, Arc::clone(&plan)));
        }
        plan
    }
}

#[test]
fn the_latest_small_plans_are_kept() {
    // Other tests change the level, which is a part of the key.
    let passes = || {
        let (recent, level) = (Recent::new(), cpu::level());
        let is_kept = |key: usize, weights| *recent.get(key, weights, || key + 100) == key;
        (0..KEPT).for_each(|key| drop(recent.get(key, 1, || key)));
        let found = [is_kept(0, 1), is_kept(9, MOST_WEIGHTS + 1), is_kept(1, 1), is_kept(8, 1), is_kept(2, 1)];
        found == [true, false, true, false, false] && level == cpu::level()
    };
    assert!((0..100).any(|_| passes()));
}
