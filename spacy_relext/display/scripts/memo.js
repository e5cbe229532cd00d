// Makes a function that runs again only when an argument differs from the last call's.

export function memo(compute) {
  let last;
  let result;
  return (...given) => {
    if (!last || given.some((argument, index) => argument !== last[index])) {
      result = compute(...given);
      last = given;
    }
    return result;
  };
}
