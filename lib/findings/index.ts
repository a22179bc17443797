import { apiUnreachable } from './api-unreachable';
import { coreDnsUnschedulable } from './coredns-unschedulable';
import { Finding } from './finding';
import { maybeNoEgress } from './maybe-no-egress';
import { needsInternet } from './needs-internet';
import { noEgress } from './no-egress';
import { Rule } from './rule';
import { subnetUnsuitable } from './subnet-unsuitable';
import { trafficBlocked } from './traffic-blocked';
import { unsupportedVersion } from './unsupported-version';
import { Note, unverified } from './unverified';
import { vpcDns } from './vpc-dns';
import { Assessment } from '../cluster/assessment';

const RULES: Rule[] = [
  noEgress,
  trafficBlocked,
  needsInternet,
  apiUnreachable,
  vpcDns,
  subnetUnsuitable,
  coreDnsUnschedulable,
  unsupportedVersion,
  maybeNoEgress,
];

/** Puts an assessment into words. `notes` are sentences on what else could not be verified. */
export function judge(assessment: Assessment, notes: Note[] = []): Finding[] {
  return [...RULES.flatMap((rule) => rule(assessment)), ...unverified(assessment, notes)];
}
