//! A stable sort for short lists. That of the standard library is compiled anew for each closure.

use std::cmp::Ordering;

/// As `sort_by` of a slice.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    for (place, &other) in swaps.iter().enumerate() {
        items.swap(place, other);
    }
}

/// For each place in turn, the one to swap it with.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // What stood at an earlier place has been swapped away by now.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[test]
fn it_orders_as_the_standard_sort_does() {
    for count in 0..100 {
        let key = |place: u64| rand_philox::splitmix64(100 * count + place) % 8;
        let mut ours = Vec::from_iter((0..count).map(|place| (key(place), place)));
        let mut standard = ours.clone();
        sort_by(&mut ours, |a, b| a.0.cmp(&b.0));
        standard.sort_by_key(|(key, _)| *key);
        assert_eq!(ours, standard);
    }
}
