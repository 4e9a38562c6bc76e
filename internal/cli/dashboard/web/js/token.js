// The token of a dashboard on this machine. It is kept in storage, which belongs to one port.
// A cookie would go to every server on this host.

/** The token from the address. It replaces the stored one, which other tabs use, only once the server has taken it. */
let offered = '';

/** Moves a token out of the address, where it would be shared with a link or a screen. */
export function takeToken() {
  const token = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (!token) return;
  offered = token;
  history.replaceState(null, '', localStorage.getItem('wanted') ?? '#/');
}

/** Notes the page that was refused, so that the token leads back to it, in this tab or in another. */
export function rememberWanted() {
  localStorage.setItem('wanted', location.hash || '#/');
}

export function currentToken() {
  return offered || (localStorage.getItem('token') ?? '');
}

/** @param {string} token The server has taken it. */
export function keepToken(token) {
  if (token && token === offered) localStorage.setItem('token', token);
  localStorage.removeItem('wanted');
}

/**
 * Reports whether there is another token to try.
 * @param {string} token The server has refused it.
 */
export function dropToken(token) {
  if (token === offered) offered = '';
  return currentToken() !== token;
}
