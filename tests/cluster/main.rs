//! Faults in a three-node NATS cluster, under load. `tests/deploy/run` builds the images and runs these.
//!
//! After each fault, new events must be accepted and paid in both partitions before the fault is mended.
#![cfg(test)]

mod checks;
mod cluster;
mod docker;
mod load;
mod nats;

use cluster::Cluster;

/// Every event passes through it, so losing its leader forces an election in the middle of the flow.
const INPUT_LOG: &str = "TOLLGATE_0_INPUT";

#[test]
#[ignore = "needs Docker: run tests/deploy/run"]
fn a_node_is_lost_and_then_another_once_the_first_is_back() {
    Cluster::start().under_load(|cluster| {
        let first = cluster.nats.leader_of(INPUT_LOG);
        first.container.kill();
        cluster.until_new_events_are_paid();
        first.container.start();
        cluster.nats.until_whole();

        // What is left is a majority only if the first has really caught up.
        cluster.nats.other_than(first).container.kill();
        cluster.until_new_events_are_paid();
    });
}

#[test]
#[ignore = "needs Docker: run tests/deploy/run"]
fn a_node_is_cut_off_from_everything() {
    Cluster::start().under_load(|cluster| {
        let leader = cluster.nats.leader_of(INPUT_LOG);
        // No connection is closed: each just falls silent.
        let networks = [&cluster.clients, &cluster.peers];
        networks.iter().for_each(|network| leader.leave(network));
        cluster.until_new_events_are_paid();
        networks.iter().for_each(|network| leader.join(network));
        cluster.nats.until_whole();
    });
}

#[test]
#[ignore = "needs Docker: run tests/deploy/run"]
fn a_node_is_cut_off_from_its_peers_and_goes_on_answering_its_clients() {
    Cluster::start().under_load(|cluster| {
        // Its copy of each log falls behind, which no service may take for a log that lost its tail.
        let busiest = cluster.nats.with_most_clients();
        busiest.leave(&cluster.peers);
        cluster.until_new_events_are_paid();
        busiest.join(&cluster.peers);
        cluster.nats.until_whole();
    });
}

#[test]
#[ignore = "needs Docker: run tests/deploy/run"]
fn the_services_are_restarted_in_turn() {
    Cluster::start().under_load(|cluster| {
        for service in &cluster.services {
            assert_eq!(service.stop(), 0, "{} did not stop cleanly", service.name);
            service.start();
            cluster.until_new_events_are_paid();
        }
    });
}
