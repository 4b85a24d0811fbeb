//! Which pixels are neighbours.

use oxpp_base::settings;

settings! {
    /// Which pixels are neighbours.
    enum Connectivity {
        /// Those that share a side or a corner.
        Eight = 8,
        /// Those that share a side.
        Four = 4,
    }
}
