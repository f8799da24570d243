//! Work on the current pool of threads. Rayon is compiled once here, and not again for each closure.

use std::sync::Mutex;

use rayon::prelude::*;

/// What `work` makes of each of `items`, in order. Each is a job of its own.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    map_while(items, work, |_| true)
}

/// The same, but no further item is begun once one has failed.
pub fn try_map<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    map_while(items, work, Result::is_ok).into_iter().collect()
}

fn map_while<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
    goes_on: fn(&R) -> bool,
) -> Vec<R> {
    let slots = Mutex::new(Vec::from_iter(items.iter().map(|_| None)));
    each_place_while(items.len(), &|place| {
        let result = work(&items[place]);
        let goes_on = goes_on(&result);
        slots.lock().expect("storing cannot panic")[place] = Some(result);
        goes_on
    });
    let slots = slots.into_inner().expect("storing cannot panic");
    slots.into_iter().flatten().collect()
}

fn each_place_while(count: usize, work: &(dyn Fn(usize) -> bool + Sync)) {
    (0..count).into_par_iter().with_max_len(1).all(work);
}

#[test]
fn results_keep_their_order_and_an_error_is_not_lost() {
    let items = Vec::from_iter(0..100);
    assert_eq!(map(&items, |item| *item), items);
    assert_eq!(
        try_map(&items, |item| Ok::<_, ()>(*item)),
        Ok(items.clone())
    );
    let failing = |&item: &i32| if item == 70 { Err(item) } else { Ok(item) };
    assert_eq!(try_map(&items, failing), Err(70));
}
