//! From text to one merged tree of keys, each of which remembers its origin.

pub(crate) mod files;
pub(crate) mod lists;
pub(crate) mod merge;
pub(crate) mod recordings;
pub(crate) mod setting;
pub(crate) mod tree;
