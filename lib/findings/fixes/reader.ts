import { Cluster } from '../../cluster/model';
import { Named, Reader } from '../../network/model';
import { groupBy } from '../../util/collections';

/** One fix, as an imperative clause, in the terms of each reader. */
export type Wordings = Record<Reader, string>;

export const forCluster = ({ reader = 'l2' }: Cluster, wordings: Wordings): string => wordings[reader];

export const forResource = ({ reader = 'aws' }: Named, wordings: Wordings): string => wordings[reader];

/** Words one edit of several resources. Resources that have different readers get a clause each. */
export const forResources = <T extends Named>(resources: T[], word: (alike: T[]) => Wordings): string =>
  allOf(groupBy(resources, ({ reader = 'aws' }) => reader).map((alike) => forResource(alike[0], word(alike))));

/** The setting that holds the subnets of the cluster itself. */
export const subnetsSetting = (cluster: Cluster): string =>
  forCluster(cluster, { l2: 'vpcSubnets', template: 'ResourcesVpcConfig.SubnetIds', aws: 'the subnets of the cluster' });

/** Joins the edits that must all be made. */
export const allOf = (edits: string[]): string => [...new Set(edits)].join('; and ');
