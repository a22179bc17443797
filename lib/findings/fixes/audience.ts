import { Cluster } from '../../cluster/model';
import { Named, Audience } from '../../network/model';
import { groupBy, unique } from '../../util/collections';
import { fix, Fix } from '../finding';

/** One fix, as an imperative clause, in the terms of each audience. A fix that only an app can be given needs no wording for AWS IDs. */
export interface Wordings {
  readonly l2: string;
  readonly template: string;
  readonly aws?: string | Fix;
}

export function wordedFor(audience: Audience, wordings: Wordings): Fix {
  const wording = wordings[audience] ?? wordings.template;
  return typeof wording === 'string' ? fix(wording) : wording;
}

export const forCluster = ({ audience = 'l2' }: Cluster, wordings: Wordings): Fix => wordedFor(audience, wordings);

export const forResource = ({ audience = 'aws' }: Named, wordings: Wordings): Fix => wordedFor(audience, wordings);

/** Words one edit of several resources. Resources that have different audiences get a clause each. */
export const forResources = <T extends Named>(resources: T[], word: (alike: T[]) => Wordings): Fix =>
  allOf(groupBy(resources, ({ audience = 'aws' }) => audience).map((alike) => forResource(alike[0], word(alike))));

/** The setting that holds the subnets of the cluster itself. */
export const subnetsSetting = (cluster: Cluster): string =>
  forCluster(cluster, { l2: 'vpcSubnets', template: 'ResourcesVpcConfig.SubnetIds', aws: 'the subnets of the cluster' }).text;

/** Joins the edits that must all be made. The result has commands only if each edit has, because to run them must end the fault. */
export function allOf(edits: Fix[]): Fix {
  const commands = edits.every((edit) => edit.commands?.length) ? edits.flatMap((edit) => edit.commands ?? []) : [];
  return { text: unique(edits.map(({ text }) => text)).join('; and '), commands };
}
