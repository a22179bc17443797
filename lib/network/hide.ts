import { Network, NetworkPart } from './model';

/** Returns a copy of the network in which these parts count as incomplete, so that what they lack is unknown. */
export const hide = (network: Network, parts: NetworkPart[]): Network => ({
  ...network,
  hidden: [...new Set([...network.hidden, ...parts])],
});
