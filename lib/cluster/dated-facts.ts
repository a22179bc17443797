/** What EKS allows, as of one day. Synth never reads the clock, so an app's warnings change only with a release. */
export const DATED_FACTS = {
  asOf: '2026-12-25',
  /** https://docs.aws.amazon.com/eks/latest/userguide/kubernetes-versions.html */
  oldestCreatableVersion: '1.32',
  /** https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html */
  barredZoneIds: ['use1-az3', 'usw1-az2', 'cac1-az3'],
  minimumFreeAddresses: 6,
  /** CreateCluster fails unless one subnet of each zone has this many free addresses. */
  freeAddressesInEachZone: 2,
  /** https://docs.aws.amazon.com/eks/latest/userguide/install-kubectl.html */
  kubectlMinorSkew: 1,
  /** https://docs.aws.amazon.com/eks/latest/userguide/eks-ami-deprecation-faqs.html */
  lastVersionWithAmazonLinux2: '1.32',
};

/** The result for an unknown version is NaN, which fails every comparison. */
export const minorOf = (version: string | undefined): number => Number(/^1\.(\d+)/.exec(version ?? '')?.[1]);

export const lacksAmazonLinux2 = (version: string | undefined): boolean => minorOf(version) > minorOf(DATED_FACTS.lastVersionWithAmazonLinux2);
