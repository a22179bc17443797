// A stack that was deployed with the templates and handlers of the latest release.
import { describeWith } from '../lab/availability';
import { labAccounts } from '../lab/cloudformation/accounts';
import { ALL_OK, doom, MODULES, resultsOf, ROLLED_BACK, succeeded, synthesize, takeEvents } from '../lab/cloudformation/app';
import { kubernetesLab } from '../lab/kubernetes/binaries';
import { COREDNS_PATH } from '../lab/kubernetes/coredns';
import { motoLab } from '../lab/moto';
import { networkLab } from '../lab/network/namespace';
import { releasedLibrary, releaseLab } from '../lab/release';
import { together } from '../lab/together';

describeWith([networkLab, kubernetesLab, motoLab, releaseLab], 'a stack of the latest release', () => {
  const { clusterAt, newAccount } = labAccounts(2);
  const it = together(400_000);

  for (const [index, [name, addCluster]] of Object.entries(MODULES).entries()) {
    it(`on ${name} is upgraded, rolled back in both directions, and deleted`, async () => {
      const library = releasedLibrary();
      const cluster = await clusterAt(index);
      const account = newAccount(cluster);
      const generation = async () => (await cluster.admin.get(COREDNS_PATH)).metadata.generation;
      const thereAndBack = [...succeeded('Update'), ...succeeded('Update')];

      expect(await account.deploy(synthesize((stack) => addCluster(stack, { library })))).toEqual({ status: 'CREATE_COMPLETE', failures: [] });
      expect(account.events.map(({ answer }) => answer.Data?.Result)).toEqual([undefined, undefined, undefined]); // so the old handlers ran
      expect(takeEvents(account)).toEqual(succeeded('Create'));
      const firstGeneration = await generation();

      expect(await account.deploy(synthesize((stack) => doom(addCluster(stack))))).toEqual(ROLLED_BACK);
      expect([takeEvents(account), resultsOf(account)]).toEqual([thereAndBack, undefined]);

      // The new output reads an attribute that no old answer has. So every step must be asked again.
      expect(await account.deploy(synthesize((stack) => addCluster(stack)))).toEqual({ status: 'UPDATE_COMPLETE', failures: [] });
      expect([takeEvents(account), resultsOf(account)]).toEqual([succeeded('Update'), expect.stringMatching(ALL_OK)]);

      expect(await account.deploy(synthesize((stack) => doom(addCluster(stack, { library }))))).toEqual(ROLLED_BACK);
      expect([takeEvents(account), resultsOf(account)]).toEqual([thereAndBack, expect.stringMatching(ALL_OK)]);

      expect(await account.stack.destroy()).toEqual({ status: 'DELETE_COMPLETE', failures: [] });
      expect(takeEvents(account)).toEqual(succeeded('Delete').reverse());
      expect([await generation(), account.iam.denials]).toEqual([firstGeneration, []]);
    });
  }
});
