"""Fast, untrusted search. It proposes certificates, and a mistake here can cost time but never give a wrong answer."""
