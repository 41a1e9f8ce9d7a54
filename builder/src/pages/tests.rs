//! Against saved pages and servers on this computer.
