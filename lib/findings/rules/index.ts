import { apiUnreachable } from './api-unreachable';
import { blockedInside } from './blocked-inside';
import { coreDnsUnschedulable } from './coredns-unschedulable';
import { maybeNoEgress } from './maybe-no-egress';
import { needsInternet } from './needs-internet';
import { noCni } from './no-cni';
import { noEgress } from './no-egress';
import { outsidersShutOut } from './outsiders-shut-out';
import { podsCannotStart } from './pods-cannot-start';
import { subnetUnsuitable } from './subnet-unsuitable';
import { trafficBlocked } from './traffic-blocked';
import { unsupportedVersion } from './unsupported-version';
import { unverified } from './unverified';
import { vpcDns } from './vpc-dns';
import { webhookFailing } from './webhook-failing';

/** `diagnose` runs these too. */
export const PATH_RULES = [apiUnreachable, maybeNoEgress, needsInternet, noEgress, trafficBlocked];

/** The rules that synth and the Network check run. The note comes after the warnings. */
export const RULES = [
  ...PATH_RULES, blockedInside, outsidersShutOut, coreDnsUnschedulable, noCni, podsCannotStart, webhookFailing, subnetUnsuitable, unsupportedVersion,
  vpcDns, unverified,
];
