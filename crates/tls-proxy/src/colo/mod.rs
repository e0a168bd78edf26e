//! The client of a colo's API.

mod follower;
mod queue;
mod zone;

pub use follower::Follower;
pub use queue::SignQueue;
pub use zone::Zone;
