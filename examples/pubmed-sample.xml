<?xml version="1.0" encoding="utf-8"?>
<!-- These records are invented, with their PMIDs, journal and findings. They only show the format. -->
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">900000001</PMID>
      <Article PubModel="Print">
        <Journal><JournalIssue CitedMedium="Print"><PubDate><Year>2021</Year><Month>Mar</Month></PubDate></JournalIssue></Journal>
        <ArticleTitle>MDM2 limits the <i>TP53</i> response to DNA damage in cultured fibroblasts.</ArticleTitle>
        <Abstract>
          <AbstractText Label="BACKGROUND">The ubiquitin ligase MDM2 marks p53 for degradation, but how fast it acts after irradiation is unclear.</AbstractText>
          <AbstractText Label="METHODS">We silenced <i>MDM2</i> in human fibroblasts and measured p53, p21 and ATM by immunoblotting.</AbstractText>
          <AbstractText Label="RESULTS">Loss of MDM2 doubled the level of p53 protein and raised <i>CDKN1A</i> expression (P &lt; 0.05). ATM was unchanged.</AbstractText>
          <AbstractText Label="CONCLUSIONS">MDM2 sets the length of the p53 response in these cells.</AbstractText>
        </Abstract>
        <Language>eng</Language>
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
      <MedlineJournalInfo><MedlineTA>J Invented Results</MedlineTA></MedlineJournalInfo>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">900000002</PMID>
      <Article PubModel="Print">
        <Journal><JournalIssue CitedMedium="Print"><PubDate><Year>2022</Year></PubDate></JournalIssue></Journal>
        <ArticleTitle><i>BRCA1</i> and <i>BRCA2</i> variants in a breast cancer cohort.</ArticleTitle>
        <Abstract>
          <AbstractText>We sequenced <i>BRCA1</i>, <i>BRCA2</i> and <i>PALB2</i> in 412 patients with breast cancer. Tumours that lacked BRCA1 formed fewer RAD51 foci and more often carried a <i>TP53</i> mutation. Inhibition of PARP1 slowed their growth in culture.</AbstractText>
        </Abstract>
        <Language>eng</Language>
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
      <MedlineJournalInfo><MedlineTA>J Invented Results</MedlineTA></MedlineJournalInfo>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">900000003</PMID>
      <Article PubModel="Print">
        <Journal><JournalIssue CitedMedium="Print"><PubDate><MedlineDate>2022 Nov-Dec</MedlineDate></PubDate></JournalIssue></Journal>
        <ArticleTitle>TNF-α induces interleukin-6 through NF-κB in mouse macrophages.</ArticleTitle>
        <Abstract>
          <AbstractText>Macrophages from mice were exposed to tumor necrosis factor alpha (TNF-α) in 5% CO<sub>2</sub>. Secretion of IL-6 rose within two hours and depended on NF-κB. Cells from <i>Stat3</i><sup>-/-</sup> mice responded normally.</AbstractText>
        </Abstract>
        <Language>eng</Language>
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
      <MedlineJournalInfo><MedlineTA>J Invented Results</MedlineTA></MedlineJournalInfo>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">900000004</PMID>
      <Article PubModel="Print">
        <Journal><JournalIssue CitedMedium="Print"><PubDate><Year>2023</Year></PubDate></JournalIssue></Journal>
        <ArticleTitle>Resistance to EGFR inhibitors in lung adenocarcinoma.</ArticleTitle>
        <Abstract>
          <AbstractText Label="OBJECTIVE">To find out why tumours with a mutant epidermal growth factor receptor (EGFR) escape treatment.</AbstractText>
          <AbstractText Label="RESULTS">Of 60 resistant tumours, 11 had amplified <i>MET</i> and 4 had a new <i>KRAS</i> mutation. Phosphorylation of AKT1 stayed high where PTEN was lost.</AbstractText>
        </Abstract>
        <Language>eng</Language>
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
      <MedlineJournalInfo><MedlineTA>J Invented Results</MedlineTA></MedlineJournalInfo>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">900000005</PMID>
      <Article PubModel="Print">
        <Journal><JournalIssue CitedMedium="Print"><PubDate><Year>2024</Year></PubDate></JournalIssue></Journal>
        <ArticleTitle>Apolipoprotein E, insulin and the ageing brain: a comment.</ArticleTitle>
        <Language>eng</Language>
        <PublicationTypeList><PublicationType>Comment</PublicationType></PublicationTypeList>
      </Article>
      <MedlineJournalInfo><MedlineTA>J Invented Results</MedlineTA></MedlineJournalInfo>
    </MedlineCitation>
  </PubmedArticle>
</PubmedArticleSet>
