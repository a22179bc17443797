// A rule is registered by one line here. This file must export nothing but rules.
export { apiUnreachable } from './api-unreachable';
export { coreDnsUnschedulable } from './coredns-unschedulable';
export { internalError } from './internal-error';
export { maybeNoEgress } from './maybe-no-egress';
export { needsInternet } from './needs-internet';
export { noCni } from './no-cni';
export { noEgress } from './no-egress';
export { notChecked } from './not-checked';
export { podsCannotStart } from './pods-cannot-start';
export { subnetUnsuitable } from './subnet-unsuitable';
export { trafficBlocked } from './traffic-blocked';
export { unsupportedVersion } from './unsupported-version';
export { unverified } from './unverified';
export { vpcDns } from './vpc-dns';
