//! `tollgate sims`, `tollgate serve sims` and `tollgate demo`.

mod demo;
mod live;
mod population;
